/**
 * Short summaries of runs, which hold what {@code compare}, {@code trend} and {@code accept} need.
 */
@NullMarked
package dev.shakedown.results.digest;

import org.jspecify.annotations.NullMarked;
