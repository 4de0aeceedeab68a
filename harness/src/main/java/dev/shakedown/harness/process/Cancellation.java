package dev.shakedown.harness.process;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A request to stop the run, which any thread may make. */
public final class Cancellation {
  /** A scheduler signals every process of a job, and Shakedown's signal may come last. */
  public static final Duration SIGNAL_LAG = Duration.ofMillis(300);

  private final CountDownLatch requested = new CountDownLatch(1);
  private volatile long requestedAtNs = Long.MAX_VALUE;

  public synchronized void request() {
    requestedAtNs = Math.min(requestedAtNs, System.nanoTime());
    requested.countDown();
  }

  public boolean isRequested() {
    return requested.getCount() == 0;
  }

  /** Whether the request comes by this {@link System#nanoTime}. It waits until then at most. */
  public boolean isRequestedBy(long time) {
    return awaitRequest(Duration.ofNanos(time - System.nanoTime())) && requestedAtNs <= time;
  }

  public boolean awaitRequest(Duration time) {
    try {
      return requested.await(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return true;
    }
  }
}
