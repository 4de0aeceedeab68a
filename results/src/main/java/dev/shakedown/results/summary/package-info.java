/**
 * Turns a run folder into statistics and a verdict. These types are the format of {@code
 * summary.json}.
 */
@NullMarked
package dev.shakedown.results.summary;

import org.jspecify.annotations.NullMarked;
