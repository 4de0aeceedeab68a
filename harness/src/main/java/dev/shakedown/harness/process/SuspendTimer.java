package dev.shakedown.harness.process;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Adds up the time for which this JVM did not run, as after Ctrl-Z or a scheduler's suspension. */
final class SuspendTimer {
  /** A longer gap than this between two readings of the clock counts as a suspension. */
  static final long MIN_SUSPENSION_NS = TimeUnit.SECONDS.toNanos(1);

  static final Duration TICK = Duration.ofMillis(250);

  private final Clock clock;
  private long lastReadingNs;
  private long totalNs;

  SuspendTimer(Clock clock) {
    this.clock = clock;
    this.lastReadingNs = clock.nanoTime();
  }

  /** Reads the clock often enough to leave no gap, for as long as the condition holds. */
  void watchWhile(BooleanSupplier condition) {
    while (condition.getAsBoolean()) {
      totalNs();
      clock.sleep(TICK);
    }
  }

  synchronized long totalNs() {
    long nowNs = clock.nanoTime();
    long gapNs = nowNs - lastReadingNs;
    if (gapNs > MIN_SUSPENSION_NS) {
      totalNs += gapNs;
    }
    lastReadingNs = nowNs;
    return totalNs;
  }
}
