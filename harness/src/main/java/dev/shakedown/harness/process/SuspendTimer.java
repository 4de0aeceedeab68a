package dev.shakedown.harness.process;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Adds up the time for which this JVM did not run, as after Ctrl-Z or a scheduler's suspension. */
final class SuspendTimer {
  /** A longer gap than this between two signs of life is an absence. */
  static final long MIN_SUSPENSION_NS = TimeUnit.SECONDS.toNanos(1);

  private static final Duration TICK = Duration.ofMillis(250);

  private final Clock clock;
  private long lastSeenNs;
  private long totalNs;

  SuspendTimer(Clock clock) {
    this.clock = clock;
    this.lastSeenNs = clock.nanoTime();
  }

  /** Keeps giving signs of life, for as long as the condition holds. */
  void watchWhile(BooleanSupplier open) {
    while (open.getAsBoolean()) {
      totalNs();
      clock.sleep(TICK);
    }
  }

  /** In nanoseconds. */
  synchronized long totalNs() {
    long now = clock.nanoTime();
    totalNs += now - lastSeenNs > MIN_SUSPENSION_NS ? now - lastSeenNs : 0;
    lastSeenNs = now;
    return totalNs;
  }
}
