package dev.shakedown.results.stats;

import static java.util.Objects.requireNonNull;

import java.util.OptionalLong;

/** Works out how many trials it takes to show that a failure rate is below a bound. */
public final class RequiredTrials {
  /** The exact interval takes its counts as {@code int}s. */
  private static final long MAX_TRIALS = 2_000_000_000;

  private RequiredTrials() {}

  /**
   * Returns the fewest trials that, with this many failures among them, put the rate below the
   * bound with 95% confidence. It returns nothing if no practical number would.
   */
  public static OptionalLong trialsFor(double bound, long failures) {
    if (!isEnough(MAX_TRIALS, bound, failures)) {
      return OptionalLong.empty();
    }
    long tooFew = failures;
    long enough = MAX_TRIALS;
    while (enough - tooFew > 1) {
      long middle = (tooFew + enough) / 2;
      if (isEnough(middle, bound, failures)) {
        enough = middle;
      } else {
        tooFew = middle;
      }
    }
    return OptionalLong.of(enough);
  }

  private static boolean isEnough(long trials, double bound, long failures) {
    return requireNonNull(Rate.of(failures, trials)).upperBound() <= bound;
  }
}
