/** The API against which scenarios are written. */
@NullMarked
package dev.shakedown.harness;

import org.jspecify.annotations.NullMarked;
