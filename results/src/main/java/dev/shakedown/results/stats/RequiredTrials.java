package dev.shakedown.results.stats;

import static java.util.Objects.requireNonNull;

import java.util.OptionalLong;

/** How many trials it takes to show that a rate is below a bound. */
public final class RequiredTrials {
  private static final long MAX_TRIALS = 2_000_000_000;

  private RequiredTrials() {}

  /** The fewest trials, with these failures among them, whose one-sided 95% bound is under it. */
  public static OptionalLong trialsFor(double bound, long failures) {
    if (!holds(bound, failures, MAX_TRIALS)) {
      return OptionalLong.empty();
    }
    long tooFew = failures;
    long enough = MAX_TRIALS;
    while (enough - tooFew > 1) {
      long middle = (tooFew + enough) / 2;
      boolean holds = holds(bound, failures, middle);
      enough = holds ? middle : enough;
      tooFew = holds ? tooFew : middle;
    }
    return OptionalLong.of(enough);
  }

  private static boolean holds(double bound, long failures, long trials) {
    return requireNonNull(Rate.of(failures, trials)).upperBound() <= bound;
  }
}
