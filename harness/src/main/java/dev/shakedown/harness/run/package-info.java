/** Carries out a plan, trial by trial, into a run folder. */
@NullMarked
package dev.shakedown.harness.run;

import org.jspecify.annotations.NullMarked;
