/**
 * Scenarios that measure how often something breaks, under churn, faults or a shortage of
 * resources.
 */
@NullMarked
package dev.shakedown.stress;

import org.jspecify.annotations.NullMarked;
