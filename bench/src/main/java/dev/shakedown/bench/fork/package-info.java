/** Runs a JMH benchmark as one trial, in its own supervised JVM. */
@NullMarked
package dev.shakedown.bench.fork;

import org.jspecify.annotations.NullMarked;
