package dev.shakedown.harness.nvidia;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;

/**
 * The processes that were on a GPU before a hunt's first trial, and that telemetry does not count
 * as foreign: those outside this container, whose pids mean nothing here, and an MPS server, which
 * may work for anyone. They are not the hunt's, since they were there first.
 */
final class EarlierUsers {
  private final Gpu gpu;
  private boolean hasFirstSample;
  private long listed;
  private boolean anyUnlisted;

  EarlierUsers(Gpu gpu) {
    this.gpu = gpu;
  }

  /** Takes the GPU's next sample. The first must be from before the first trial. */
  void update(GpuSample sample) {
    if (sample.get(GpuField.PROCESSES).isEmpty()) {
      return;
    }
    boolean idle = sample.get(GpuField.VACANT).orElse(0) == 1;
    if (hasFirstSample) {
      listed = Math.min(listed, notForeignIn(sample));
      anyUnlisted &= !idle;
      return;
    }
    hasFirstSample = true;
    listed = notForeignIn(sample);
    boolean noneListed = sample.get(GpuField.PROCESSES).getAsLong() == 0;
    boolean memoryIsKnown = sample.get(GpuField.MEMORY_USED_MIB).isPresent();
    anyUnlisted = noneListed && memoryIsKnown && !idle && !gpu.drivesDisplay();
  }

  /** Returns false once a sample has shown that all of them have gone. */
  boolean mayRemain() {
    return listed > 0 || anyUnlisted;
  }

  /** Returns whether the sample lists a process that is neither foreign nor one of these. */
  boolean areJoinedByTheHuntIn(GpuSample sample) {
    return notForeignIn(sample) > listed;
  }

  private static long notForeignIn(GpuSample sample) {
    return sample.get(GpuField.PROCESSES).orElse(0)
        - sample.get(GpuField.FOREIGN_PROCESSES).orElse(0);
  }
}
