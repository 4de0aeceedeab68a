/**
 * The JMH benchmarks. Scenarios run them as trials, and {@code shakedown jmh} runs them under stock
 * JMH.
 */
@NullMarked
package dev.shakedown.bench.jmh;

import org.jspecify.annotations.NullMarked;
