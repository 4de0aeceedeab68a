package dev.shakedown.results.digest;

import dev.shakedown.results.stats.TrialMean;

/** One value from each trial, as it is and as its logarithm. */
public final class TrialValues {
  public final TrialMean plain = new TrialMean();
  public final TrialMean logs = new TrialMean();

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
