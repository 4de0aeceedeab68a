package dev.shakedown.harness.process;

import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The real clock. */
public final class SystemClock implements Clock {
  /** On Linux this is {@code CLOCK_MONOTONIC}, with which the keepers stamp their events. */
  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public <T> @Nullable T poll(BlockingQueue<T> queue, long timeoutNs) throws InterruptedException {
    return queue.poll(timeoutNs, TimeUnit.NANOSECONDS);
  }

  @Override
  public boolean await(CountDownLatch latch, long timeoutNs) throws InterruptedException {
    return latch.await(timeoutNs, TimeUnit.NANOSECONDS);
  }
}
