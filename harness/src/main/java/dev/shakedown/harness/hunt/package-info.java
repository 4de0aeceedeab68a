/** Repeats a user's own command until it shows its intermittent fault. */
@NullMarked
package dev.shakedown.harness.hunt;

import org.jspecify.annotations.NullMarked;
