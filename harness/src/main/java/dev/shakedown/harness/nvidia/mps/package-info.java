/**
 * NVIDIA's Multi-Process Service: a daemon for each trial or the site's, its commands and its logs.
 */
@NullMarked
package dev.shakedown.harness.nvidia.mps;

import org.jspecify.annotations.NullMarked;
