package dev.shakedown.cli.hardware;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Divides the check's time among its steps, so that none can use up the time of a later one. */
final class TimeBudget {
  /** This is kept for starting the JVM, stopping the last step and writing the archive. */
  private static final Duration RESERVE = Duration.ofSeconds(25);

  /** Every later step keeps at least this, or an equal share if that is less. */
  private static final Duration MIN_STEP_TIME = Duration.ofSeconds(12);

  /** Steps differ in length, so one may take this many equal shares of what is left. */
  private static final int MAX_SHARES = 4;

  private final Duration forSteps;

  TimeBudget(Duration total) {
    forSteps = total.minus(Collections.min(List.of(RESERVE, total.dividedBy(4))));
  }

  /** Returns the longest that the next step may take. {@code stepsLeft} includes that step. */
  Duration limitOfNextStep(Duration elapsed, int stepsLeft) {
    Duration left = Collections.max(List.of(Duration.ZERO, forSteps.minus(elapsed)));
    Duration share = left.dividedBy(stepsLeft);
    Duration forOthers = Collections.min(List.of(share, MIN_STEP_TIME)).multipliedBy(stepsLeft - 1);
    return Collections.min(List.of(left.minus(forOthers), share.multipliedBy(MAX_SHARES)));
  }
}
