/**
 * The {@code trend} command, which finds where each node's results changed over a history of runs.
 * The public records here define its JSON.
 */
@NullMarked
package dev.shakedown.results.trend;

import org.jspecify.annotations.NullMarked;
