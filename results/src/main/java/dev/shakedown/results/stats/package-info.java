/**
 * The statistics behind every estimate and verdict. Intervals come from the differences between
 * trials, never from the iterations inside one.
 */
@NullMarked
package dev.shakedown.results.stats;

import org.jspecify.annotations.NullMarked;
