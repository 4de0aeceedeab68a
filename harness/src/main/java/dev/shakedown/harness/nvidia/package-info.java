/** What CUDA and NVML say about the GPUs of this host, before a run and during a trial. */
@NullMarked
package dev.shakedown.harness.nvidia;

import org.jspecify.annotations.NullMarked;
