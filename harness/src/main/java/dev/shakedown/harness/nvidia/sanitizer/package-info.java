/** Finds NVIDIA's compute-sanitizer, runs clients under it, and tells how each run went. */
@NullMarked
package dev.shakedown.harness.nvidia.sanitizer;

import org.jspecify.annotations.NullMarked;
