package dev.shakedown.results.digest;

import dev.shakedown.results.stats.RunningMean;

/** One value from each trial, as it is and as its logarithm. */
public final class TrialValues {
  public final RunningMean plain = new RunningMean();
  public final RunningMean logs = new RunningMean();

  void add(double value) {
    plain.add(value);
    if (value > 0) {
      logs.add(Math.log(value));
    }
  }

  public boolean isPositive() {
    return logs.count() == plain.count();
  }
}
