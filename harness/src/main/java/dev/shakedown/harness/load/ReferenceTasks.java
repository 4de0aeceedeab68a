package dev.shakedown.harness.load;

import java.util.SplittableRandom;
import java.util.zip.Deflater;

/**
 * Runs two small tasks that never change, so that the time they take shows how fast the host is
 * now. A lower clock, or another tenant on the same core or cache, slows them though the kernel
 * counts nothing. Both are native code, which is as fast in the first second of a run as in the
 * last.
 */
final class ReferenceTasks implements AutoCloseable {
  private static final int TEXT_BYTES = 2048;

  /** This is more than any core's own cache holds. */
  private static final int COPIED_BYTES = 3 << 20;

  private final Deflater deflater = new Deflater();
  private final byte[] text = new byte[TEXT_BYTES];
  private final byte[] compressed = new byte[2 * TEXT_BYTES];
  private final byte[] source = new byte[COPIED_BYTES];
  private final byte[] target = new byte[COPIED_BYTES];

  ReferenceTasks() {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) ('a' + random.nextInt(16));
    }
  }

  /** Compressing a text mixes arithmetic, branches and loads, as most programs do. */
  long computeNs() {
    return shortestNs(3, this::compress);
  }

  long memoryNs() {
    return shortestNs(2, () -> System.arraycopy(source, 0, target, 0, COPIED_BYTES));
  }

  @Override
  public void close() {
    deflater.end();
  }

  private void compress() {
    deflater.reset();
    deflater.setInput(text);
    deflater.finish();
    deflater.deflate(compressed);
  }

  /**
   * The first try refills the caches that a trial has emptied. Taking the shortest leaves that out,
   * and any try that another process interrupted.
   */
  private static long shortestNs(int tries, Runnable task) {
    long shortest = Long.MAX_VALUE;
    for (int i = 0; i < tries; i++) {
      long beganNs = System.nanoTime();
      task.run();
      shortest = Math.min(shortest, System.nanoTime() - beganNs);
    }
    return shortest;
  }
}
