/** The interface by which observers, such as GPU telemetry, take part in a trial. */
@NullMarked
package dev.shakedown.harness.monitor;

import org.jspecify.annotations.NullMarked;
