/** Runs a JMH benchmark as one trial, in a JVM of its own inside the supervised tree. */
@NullMarked
package dev.shakedown.bench.fork;

import org.jspecify.annotations.NullMarked;
