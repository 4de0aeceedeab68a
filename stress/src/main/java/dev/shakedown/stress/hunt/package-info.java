/** Repeats a user's own command until it shows its intermittent fault. */
@NullMarked
package dev.shakedown.stress.hunt;

import org.jspecify.annotations.NullMarked;
