package dev.shakedown.harness;

import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Clock;
import java.time.Duration;
import java.util.List;

/**
 * The time in which several programs do their work together, on the scale of {@link
 * Clock#nanoTime}.
 */
public record MeasurementWindow(long startNs, long endNs) {
  /** The window opens after this delay, so that every program has been told of it by then. */
  private static final Duration BASE_DELAY = Duration.ofMillis(10);

  private static final Duration DELAY_PER_CHILD = Duration.ofNanos(200_000);

  /** Waits until all the children are ready, and then tells them when to begin and when to end. */
  public static MeasurementWindow open(Clock clock, List<Child> children, Duration length) {
    children.forEach(Child::awaitIdle);
    Duration delay = BASE_DELAY.plus(DELAY_PER_CHILD.multipliedBy(children.size()));
    long startNs = clock.nanoTime() + delay.toNanos();
    long endNs = startNs + length.toNanos();
    children.forEach(child -> child.writeLine("go " + startNs + " " + endNs));
    return new MeasurementWindow(startNs, endNs);
  }

  public double seconds() {
    return (double) (endNs - startNs) / 1e9;
  }
}
