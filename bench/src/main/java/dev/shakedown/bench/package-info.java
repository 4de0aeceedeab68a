/** Scenarios that measure speed. Most run a JMH benchmark in a fresh JVM for each trial. */
@NullMarked
package dev.shakedown.bench;

import org.jspecify.annotations.NullMarked;
