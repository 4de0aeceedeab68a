/** Merges the runs of a fleet's nodes. */
@NullMarked
package dev.shakedown.results.fleet;

import org.jspecify.annotations.NullMarked;
