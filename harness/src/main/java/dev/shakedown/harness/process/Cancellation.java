package dev.shakedown.harness.process;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A request to stop the run, which any thread may make. */
public final class Cancellation {
  /** A scheduler signals every process of a job, and Shakedown's signal may come last. */
  public static final Duration CANCELLATION_LAG = Duration.ofMillis(300);

  private final CountDownLatch requested = new CountDownLatch(1);
  private volatile long requestedAt = Long.MAX_VALUE;

  public synchronized void request() {
    requestedAt = Math.min(requestedAt, System.nanoTime());
    requested.countDown();
  }

  public boolean happened() {
    return requested.getCount() == 0;
  }

  /** Whether a trial's fault was only the scheduler cancelling the job, Shakedown and all. */
  public boolean explains(TrialProcesses processes) {
    return processes.looksCancelled() && happensWithin(CANCELLATION_LAG);
  }

  /**
   * A program may catch a scheduler's signal, and then fail in any way. If the crew's fault could
   * be such, this is the {@link System#nanoTime} by which Shakedown would have had the signal too.
   */
  public static OptionalLong doubtsUntil(TrialProcesses processes) {
    Fault fault = processes.fault();
    return fault != null
            && (fault.outcome() == Outcome.FAILED || fault.outcome() == Outcome.CRASHED)
        ? OptionalLong.of(processes.faultAt() + CANCELLATION_LAG.toNanos())
        : OptionalLong.empty();
  }

  /** Waits until this {@link System#nanoTime} at most. */
  public boolean happensBy(long time) {
    return happensWithin(Duration.ofNanos(time - System.nanoTime())) && requestedAt <= time;
  }

  public boolean happensWithin(Duration time) {
    try {
      return requested.await(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
