/** Builds the report of a run, and writes the files of every report. */
@NullMarked
package dev.shakedown.results.report;

import org.jspecify.annotations.NullMarked;
