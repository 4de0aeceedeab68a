/** The run folder: an append-only record that survives a kill, a power cut and a full disk. */
@NullMarked
package dev.shakedown.results.folder;

import org.jspecify.annotations.NullMarked;
