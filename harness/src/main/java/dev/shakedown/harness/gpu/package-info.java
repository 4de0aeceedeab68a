/** Decides whether a point can run on a GPU, and gives its trials the GPUs that they need. */
@NullMarked
package dev.shakedown.harness.gpu;

import org.jspecify.annotations.NullMarked;
