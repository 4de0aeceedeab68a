/** What a scenario asks of a GPU. The code that finds and watches GPUs is in {@code nvidia}. */
@NullMarked
package dev.shakedown.harness.gpu;

import org.jspecify.annotations.NullMarked;
