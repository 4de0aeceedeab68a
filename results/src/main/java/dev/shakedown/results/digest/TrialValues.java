package dev.shakedown.results.digest;

import dev.shakedown.results.stats.RunningMean;

/**
 * The mean and variance of one metric over the trials of a run, both of the values and of their
 * logarithms.
 */
public final class TrialValues {
  public final RunningMean plain = new RunningMean();
  public final RunningMean logs = new RunningMean();

  void add(double value) {
    plain.add(value);
    if (value > 0) {
      logs.add(Math.log(value));
    }
  }

  /** Returns whether every value was above 0, so that {@link #logs} covers them all. */
  public boolean isPositive() {
    return logs.count() == plain.count();
  }
}
