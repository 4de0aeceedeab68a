package dev.shakedown.results.stats;

import org.apache.commons.statistics.interval.BinomialConfidenceInterval;
import org.apache.commons.statistics.interval.Interval;
import org.jspecify.annotations.Nullable;

/** How often something happened, with its exact (Clopper-Pearson) 95% interval. */
public record Rate(double value, double low, double high, long events, long trials) {
  /** Null if there were no trials. */
  public static @Nullable Rate of(long events, long trials) {
    if (trials == 0) {
      return null;
    }
    Interval interval = interval(events, trials, 0.05);
    return new Rate(
        (double) events / trials,
        interval.getLowerBound(),
        interval.getUpperBound(),
        events,
        trials);
  }

  /** The one-sided 95% bound: the true rate is below this. */
  public double upperBound() {
    return interval(events, trials, 0.10).getUpperBound();
  }

  /** The one-sided 95% bound: the true rate is above this. */
  public double lowerBound() {
    return interval(events, trials, 0.10).getLowerBound();
  }

  private static Interval interval(long events, long trials, double alpha) {
    return BinomialConfidenceInterval.CLOPPER_PEARSON.fromErrorRate(
        Math.toIntExact(trials), Math.toIntExact(events), alpha);
  }
}
