/** The report's charts, drawn by JFreeChart with a bundled font. */
@NullMarked
package dev.shakedown.results.chart;

import org.jspecify.annotations.NullMarked;
