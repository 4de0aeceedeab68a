package dev.shakedown.harness.process;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Adds up the time for which this JVM did not run, as after Ctrl-Z or a scheduler's suspension. */
final class SuspendTimer {
  /** A longer gap than this between two signs of life is an absence. */
  static final long MIN_SUSPENSION_NS = TimeUnit.SECONDS.toNanos(1);

  private static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(250);

  private long lastSeenNs = System.nanoTime();
  private long totalNs;

  /** Keeps giving signs of life, for as long as the condition holds. */
  void watchWhile(BooleanSupplier open) {
    while (open.getAsBoolean()) {
      totalNs();
      LockSupport.parkNanos(TICK_NS);
    }
  }

  /** In nanoseconds. */
  synchronized long totalNs() {
    long now = System.nanoTime();
    totalNs += now - lastSeenNs > MIN_SUSPENSION_NS ? now - lastSeenNs : 0;
    lastSeenNs = now;
    return totalNs;
  }
}
