/** Numbers and names as people type them and read them. */
@NullMarked
package dev.shakedown.results.text;

import org.jspecify.annotations.NullMarked;
