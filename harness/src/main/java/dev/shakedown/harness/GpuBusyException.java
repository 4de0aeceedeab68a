package dev.shakedown.harness;

/**
 * A trial that needs a vacant GPU was due, but another process has that GPU, or NVML cannot say
 * that none does.
 */
public final class GpuBusyException extends RuntimeException {
  GpuBusyException() {
    super(null, null, false, false);
  }
}
