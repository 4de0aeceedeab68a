/** Estimates with their intervals. The trial is the unit: nothing here pools iterations. */
@NullMarked
package dev.shakedown.results.stats;

import org.jspecify.annotations.NullMarked;
