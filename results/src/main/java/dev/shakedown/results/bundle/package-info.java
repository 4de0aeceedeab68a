/**
 * One archive for a vendor: what failed, the evidence and a reproducer, with private words taken
 * out.
 */
@NullMarked
package dev.shakedown.results.bundle;

import org.jspecify.annotations.NullMarked;
