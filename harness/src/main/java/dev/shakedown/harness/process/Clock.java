package dev.shakedown.harness.process;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;

/**
 * Tells the time, and waits. Each command makes one clock and passes it on, so that a test can
 * judge a deadline without waiting for it. Any thread may use it.
 */
public interface Clock {
  /** Returns the monotonic time. The warden and Shakedown's programs report times on this scale. */
  long nanoTime();

  /** Returns the wall time, which is for dates and never for durations. */
  Instant now();

  /** Takes the head of the queue. Returns null if the queue stays empty for this long. */
  <T> @Nullable T poll(BlockingQueue<T> queue, long timeoutNs) throws InterruptedException;

  /** Returns whether the latch opens within this time. */
  boolean await(CountDownLatch latch, long timeoutNs) throws InterruptedException;

  /** Waits this long, or until the thread is interrupted, which it then remains. */
  default void sleep(Duration time) {
    try {
      await(new CountDownLatch(1), time.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns the time that has passed since an earlier value of {@link #nanoTime}. */
  default Duration since(long earlierNs) {
    return Duration.ofNanos(nanoTime() - earlierNs);
  }
}
