package dev.shakedown.results.stats;

import org.apache.commons.statistics.distribution.TDistribution;

/** Takes one value from each trial, in constant memory (Welford's method). */
public final class TrialMean {
  private long count;
  private double mean;
  private double squares;

  public void add(double value) {
    double step = value - mean;
    mean += step / (double) ++count;
    squares += step * (value - mean);
  }

  /** Student's t interval, cut to the values that can occur: from 0 to the ceiling. */
  public Estimate estimate(double ceiling) {
    if (count < 2) {
      return new Estimate(mean, null, null, count);
    }
    double degrees = (double) (count - 1);
    double half =
        TDistribution.of(degrees).inverseCumulativeProbability(0.975)
            * Math.sqrt(squares / degrees / (double) count);
    return new Estimate(mean, Math.max(0, mean - half), Math.min(ceiling, mean + half), count);
  }
}
