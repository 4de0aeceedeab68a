package dev.shakedown.results.stats;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.statistics.distribution.TDistribution;

/** Takes one value from each trial, in constant memory (Welford's method). */
public final class RunningMean {
  /** Each takes a search, and a thousand runs ask for the same few. */
  private static final Map<Long, Double> QUANTILES = new ConcurrentHashMap<>();

  private long count;
  private double mean;
  private double squares;

  public void add(double value) {
    double step = value - mean;
    mean += step / (double) ++count;
    squares += step * (value - mean);
  }

  public long count() {
    return count;
  }

  public double mean() {
    return mean;
  }

  /** Of one value; NaN with fewer than two. */
  public double variance() {
    return count < 2 ? Double.NaN : squares / (double) (count - 1);
  }

  /** Student's t interval, cut to the values that can occur: from 0 to the ceiling. */
  public Estimate estimate(double ceiling) {
    if (count < 2) {
      return new Estimate(mean, null, null, count);
    }
    double degrees = (double) (count - 1);
    double half =
        QUANTILES.computeIfAbsent(
                count, key -> TDistribution.of(degrees).inverseCumulativeProbability(0.975))
            * Math.sqrt(squares / degrees / (double) count);
    return new Estimate(mean, Math.max(0, mean - half), Math.min(ceiling, mean + half), count);
  }
}
