/**
 * The {@code accept} command, which decides which nodes of a fleet are fit for use. The public
 * records here define its JSON.
 */
@NullMarked
package dev.shakedown.results.accept;

import org.jspecify.annotations.NullMarked;
