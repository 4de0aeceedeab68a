package dev.shakedown.bench.fork;

import dev.shakedown.harness.process.StatusLineWriter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Turns a benchmark's completed calls into heartbeats, without printing from its timed loop. */
public final class Heartbeat {
  private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final AtomicBoolean WORKED = new AtomicBoolean();

  private Heartbeat() {}

  public static void workDone() {
    // Reading first keeps several benchmark threads from all writing to one cache line.
    if (!WORKED.getOpaque()) {
      WORKED.setOpaque(true);
    }
  }

  static void start() {
    Thread thread = new Thread(Heartbeat::beatWhileWorking, "heartbeat");
    thread.setDaemon(true);
    thread.start();
  }

  private static void beatWhileWorking() {
    while (true) {
      LockSupport.parkNanos(INTERVAL_NS);
      if (WORKED.getAndSet(false)) {
        StatusLineWriter.beat();
      }
    }
  }
}
