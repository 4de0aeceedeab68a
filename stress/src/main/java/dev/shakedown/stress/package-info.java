/** Churn, faults and exhaustion: how often does it break? */
@NullMarked
package dev.shakedown.stress;

import org.jspecify.annotations.NullMarked;
