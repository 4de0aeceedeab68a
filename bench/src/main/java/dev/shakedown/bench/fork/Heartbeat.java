package dev.shakedown.bench.fork;

import dev.shakedown.harness.process.StatusLineWriter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Turns a benchmark's completed calls into heartbeats, without printing from its timed loop. */
public final class Heartbeat {
  private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(100);
  private static final AtomicBoolean WORKED = new AtomicBoolean();

  private Heartbeat() {}

  public static void workDone() {
    if (!WORKED.getOpaque()) { // so that the threads of several pairs seldom write one cache line
      WORKED.setOpaque(true);
    }
  }

  static void start() {
    Thread thread =
        new Thread(
            () -> {
              while (true) {
                LockSupport.parkNanos(INTERVAL);
                if (WORKED.getAndSet(false)) {
                  StatusLineWriter.beat();
                }
              }
            },
            "heartbeat");
    thread.setDaemon(true);
    thread.start();
  }
}
