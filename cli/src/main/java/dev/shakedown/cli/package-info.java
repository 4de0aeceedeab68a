/** The commands, and all that speaks to the terminal. */
@NullMarked
package dev.shakedown.cli;

import org.jspecify.annotations.NullMarked;
