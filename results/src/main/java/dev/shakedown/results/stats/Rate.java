package dev.shakedown.results.stats;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.statistics.inference.AlternativeHypothesis;
import org.apache.commons.statistics.inference.FisherExactTest;
import org.apache.commons.statistics.interval.BinomialConfidenceInterval;
import org.apache.commons.statistics.interval.Interval;
import org.jspecify.annotations.Nullable;

/** How often something happened, with its exact (Clopper-Pearson) 95% confidence interval. */
public record Rate(double value, double low, double high, long events, long trials) {
  private static final double TWO_SIDED_ALPHA = 0.05;

  /** Each end of a 90% interval is a one-sided 95% bound. */
  private static final double ONE_SIDED_ALPHA = 0.10;

  /**
   * These are cached by the number of trials, because they are slow to compute and most runs have
   * no failure.
   */
  private static final Map<Long, Interval> ZERO_EVENT_INTERVALS = new ConcurrentHashMap<>();

  /** Returns null if there were no trials. */
  public static @Nullable Rate of(long events, long trials) {
    if (trials == 0) {
      return null;
    }
    Interval interval =
        events == 0
            ? ZERO_EVENT_INTERVALS.computeIfAbsent(
                trials, key -> interval(0, trials, TWO_SIDED_ALPHA))
            : interval(events, trials, TWO_SIDED_ALPHA);
    return new Rate(
        (double) events / trials,
        interval.getLowerBound(),
        interval.getUpperBound(),
        events,
        trials);
  }

  /** Returns the value that the true rate is below, with 95% confidence. */
  public double upperBound() {
    return interval(events, trials, ONE_SIDED_ALPHA).getUpperBound();
  }

  /** Returns the value that the true rate is above, with 95% confidence. */
  public double lowerBound() {
    return interval(events, trials, ONE_SIDED_ALPHA).getLowerBound();
  }

  /**
   * Returns the one-sided p-value of Fisher's exact test for the claim that this rate is above
   * {@code base}.
   */
  public double pAbove(Rate base) {
    return FisherExactTest.withDefaults()
        .with(AlternativeHypothesis.LESS_THAN)
        .test(new int[][] {base.tableRow(), tableRow()})
        .getPValue();
  }

  /**
   * Returns the most by which the true rate exceeds that of {@code base}, with 95% confidence. It
   * combines the exact bounds of the two rates by Newcombe's method.
   */
  public double riseBound(Rate base) {
    return value - base.value + Math.hypot(upperBound() - value, base.value - base.lowerBound());
  }

  private int[] tableRow() {
    return new int[] {Math.toIntExact(events), Math.toIntExact(trials - events)};
  }

  private static Interval interval(long events, long trials, double alpha) {
    return BinomialConfidenceInterval.CLOPPER_PEARSON.fromErrorRate(
        Math.toIntExact(trials), Math.toIntExact(events), alpha);
  }
}
