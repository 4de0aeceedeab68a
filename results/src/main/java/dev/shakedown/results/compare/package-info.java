/**
 * The {@code compare} command, which decides whether the NEW runs are as good as the BASE runs. The
 * public records here define its JSON.
 */
@NullMarked
package dev.shakedown.results.compare;

import org.jspecify.annotations.NullMarked;
