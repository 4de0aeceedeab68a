/** Private networks, the count of their ports, and the failures caused by running out of them. */
@NullMarked
package dev.shakedown.harness.ports;

import org.jspecify.annotations.NullMarked;
