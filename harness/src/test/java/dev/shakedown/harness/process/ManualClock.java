package dev.shakedown.harness.process;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;

/**
 * A clock whose time passes only while its one thread waits, and then at once. Tasks that a test
 * has scheduled run during those waits, each at its exact time.
 */
public final class ManualClock implements Clock {
  private final NavigableMap<Long, Queue<Runnable>> tasks = new TreeMap<>();
  private long nowNs = Duration.ofDays(1).toNanos();

  public void after(Duration delay, Runnable task) {
    tasks.computeIfAbsent(nowNs + delay.toNanos(), time -> new ArrayDeque<>()).add(task);
  }

  public void every(Duration period, Runnable task) {
    after(
        period,
        () -> {
          task.run();
          every(period, task);
        });
  }

  /** Lets time pass in which nothing runs, as when the JVM is stopped. Tasks then run late. */
  public void suspend(Duration time) {
    nowNs += time.toNanos();
  }

  @Override
  public long nanoTime() {
    return nowNs;
  }

  @Override
  public Instant now() {
    return Instant.parse("2027-01-01T00:00:00Z").plusNanos(nowNs);
  }

  @Override
  public <T> T poll(BlockingQueue<T> queue, long timeoutNs) {
    runUntil(() -> !queue.isEmpty(), timeoutNs);
    return queue.poll();
  }

  @Override
  public boolean await(CountDownLatch latch, long timeoutNs) {
    runUntil(() -> latch.getCount() == 0, timeoutNs);
    return latch.getCount() == 0;
  }

  private void runUntil(BooleanSupplier done, long timeoutNs) {
    long endNs = nowNs + timeoutNs;
    while (!done.getAsBoolean()) {
      if (tasks.isEmpty() || tasks.firstKey() > endNs) {
        nowNs = Math.max(nowNs, endNs);
        return;
      }
      nowNs = Math.max(nowNs, tasks.firstKey());
      tasks.pollFirstEntry().getValue().forEach(Runnable::run);
    }
  }
}
