/** Starts, watches and stops processes, all through the warden. */
@NullMarked
package dev.shakedown.harness.process;

import org.jspecify.annotations.NullMarked;
