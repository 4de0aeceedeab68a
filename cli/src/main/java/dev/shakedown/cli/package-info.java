/** The entry point, and one class for each command. */
@NullMarked
package dev.shakedown.cli;

import org.jspecify.annotations.NullMarked;
