/** The options that several commands share. */
@NullMarked
package dev.shakedown.cli.options;

import org.jspecify.annotations.NullMarked;
