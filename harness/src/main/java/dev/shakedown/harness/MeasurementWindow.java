package dev.shakedown.harness;

import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Clock;
import java.time.Duration;
import java.util.List;

/** A span in which several programs do their work together, on the clock of {@code nanoTime}. */
public record MeasurementWindow(long startNs, long endNs) {
  /** Long enough for the word to reach every program before the window opens. */
  private static final Duration NOTICE = Duration.ofMillis(10);

  private static final Duration NOTICE_EACH = Duration.ofNanos(200_000);

  /** Waits until all the children are ready, then tells them when to begin and when to end. */
  public static MeasurementWindow open(Clock clock, List<Child> children, Duration length) {
    children.forEach(Child::awaitIdle);
    long start =
        clock.nanoTime() + NOTICE.plus(NOTICE_EACH.multipliedBy(children.size())).toNanos();
    MeasurementWindow window = new MeasurementWindow(start, start + length.toNanos());
    children.forEach(child -> child.writeLine("go " + window.startNs + " " + window.endNs));
    return window;
  }

  public double seconds() {
    return (double) (endNs - startNs) / 1e9;
  }
}
