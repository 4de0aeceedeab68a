/** The result of {@code shakedown list}, as JSON and as text. */
@NullMarked
package dev.shakedown.cli.list;

import org.jspecify.annotations.NullMarked;
