/** Reads job logs that hold the output of OSU, nccl-tests or the nbody of cuda-samples. */
@NullMarked
package dev.shakedown.results.imports.log;

import org.jspecify.annotations.NullMarked;
