/** Facts about this host, read without starting a process or loading a library. */
@NullMarked
package dev.shakedown.harness.host;

import org.jspecify.annotations.NullMarked;
