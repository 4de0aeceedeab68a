package dev.shakedown.harness.process;

import dev.shakedown.results.model.Point;
import java.time.Duration;

/**
 * The two time limits of a trial.
 *
 * @param stall how long any busy child may go without progress
 * @param timeout how long the whole trial may take
 */
public record Deadlines(Duration stall, Duration timeout) {
  /** This is long enough to stand for never, and short enough that sums of it do not overflow. */
  public static final Duration NEVER = Duration.ofDays(10_000);

  /** This is for processes whose progress something else watches. */
  public static final Deadlines NONE = new Deadlines(NEVER, NEVER);

  public static Deadlines of(Point point) {
    return new Deadlines(Duration.ofNanos(point.stallNs()), Duration.ofNanos(point.timeoutNs()));
  }

  /** Returns these deadlines with room for one more silence of this length. */
  public Deadlines plus(Duration silence) {
    return new Deadlines(stall.plus(silence), timeout.plus(silence.multipliedBy(2)));
  }

  /**
   * Returns deadlines that a healthy host, however busy, does not come near.
   *
   * @param longestSilence the longest that one piece of work should take on a slow host
   * @param length the longest that the whole trial should take there
   */
  public static Deadlines allowing(Duration longestSilence, Duration length) {
    Duration stall = Duration.ofSeconds(10 + 3 * longestSilence.toSeconds());
    return new Deadlines(stall, stall.multipliedBy(2).plusSeconds(40 + 3 * length.toSeconds()));
  }
}
