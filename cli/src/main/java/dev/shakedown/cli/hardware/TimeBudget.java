package dev.shakedown.cli.hardware;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Shares out the check's time, so that no step can use up the turn of a later one. */
final class TimeBudget {
  /** Kept back for the JVM's start, for the last step to end, and for writing the file. */
  private static final Duration RESERVE = Duration.ofSeconds(25);

  /** Every later step keeps at least this, or an equal share if that is less. */
  private static final Duration MIN_TURN = Duration.ofSeconds(12);

  /** Steps differ in length, so one may take this many equal shares of what is left. */
  private static final int MAX_SHARES = 4;

  private final Duration forSteps;

  TimeBudget(Duration total) {
    forSteps = total.minus(Collections.min(List.of(RESERVE, total.dividedBy(4))));
  }

  /** The longest that the next step may take. It counts among the steps that are left. */
  Duration turn(Duration elapsed, int stepsLeft) {
    Duration left = Collections.max(List.of(Duration.ZERO, forSteps.minus(elapsed)));
    Duration share = left.dividedBy(stepsLeft);
    Duration forOthers = Collections.min(List.of(share, MIN_TURN)).multipliedBy(stepsLeft - 1);
    return Collections.min(List.of(left.minus(forOthers), share.multipliedBy(MAX_SHARES)));
  }
}
