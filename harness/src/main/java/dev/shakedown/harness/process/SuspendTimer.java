package dev.shakedown.harness.process;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Adds up the time for which this JVM did not run, as after Ctrl-Z or a scheduler's suspension. */
final class SuspendTimer {
  /** A longer gap than this between two signs of life is an absence. */
  static final long SHORTEST = TimeUnit.SECONDS.toNanos(1);

  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(250);

  private long lastSeen = System.nanoTime();
  private long total;

  /** Keeps giving signs of life, for as long as the condition holds. */
  void watchWhile(BooleanSupplier open) {
    while (open.getAsBoolean()) {
      total();
      LockSupport.parkNanos(TICK);
    }
  }

  /** In nanoseconds. */
  synchronized long total() {
    long now = System.nanoTime();
    total += now - lastSeen > SHORTEST ? now - lastSeen : 0;
    lastSeen = now;
    return total;
  }
}
