/**
 * Scenarios that measure speed. Each trial runs a JMH benchmark or a native timed loop in fresh
 * processes.
 */
@NullMarked
package dev.shakedown.bench;

import org.jspecify.annotations.NullMarked;
