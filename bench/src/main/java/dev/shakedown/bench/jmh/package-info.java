/**
 * The JMH benchmarks. Scenarios run them trial by trial; {@code shakedown jmh} runs them as they
 * are.
 */
@NullMarked
package dev.shakedown.bench.jmh;

import org.jspecify.annotations.NullMarked;
