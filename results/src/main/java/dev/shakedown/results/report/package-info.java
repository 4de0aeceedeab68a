/** The files that are derived from a run's record, and the table that is printed at its end. */
@NullMarked
package dev.shakedown.results.report;

import org.jspecify.annotations.NullMarked;
