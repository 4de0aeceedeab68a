package dev.shakedown.results.trend;

import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.stats.ChangePoints;
import dev.shakedown.results.stats.MedianAndMad;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Splits one metric's history into levels. {@link ChangePoints} finds the levels that last for
 * several runs. This adds gross regressions, which are so large that they count from their first
 * run.
 */
final class LevelFinder {
  /**
   * A single run counts only if it is this many standard deviations from the level, so a noisy
   * metric raises no alarms.
   */
  private static final double MIN_DEVIATIONS = 5;

  /** This many of the latest runs are searched for early signs of a regression. */
  private static final int RECENT_RUNS = 7;

  private final Measure measure;
  private final double margin;
  private final double gross;
  private final boolean logarithmic;

  /**
   * These are the logarithms of the values if all are positive, since noise grows with the value.
   */
  private final double[] scaled;

  /** This leaves out the newest run, so that a bad result cannot raise its own threshold. */
  private final double noise;

  LevelFinder(Measure measure, double[] values, Thresholds thresholds) {
    this.measure = measure;
    this.margin = thresholds.margin();
    this.gross = Math.max(thresholds.gross(), thresholds.margin());
    this.logarithmic = Arrays.stream(values).allMatch(value -> value > 0);
    this.scaled = logarithmic ? Arrays.stream(values).map(Math::log).toArray() : values;
    this.noise = ChangePoints.noise(Arrays.copyOf(scaled, Math.max(0, scaled.length - 1)));
  }

  /** Returns the index at which each level starts, followed by the number of values. */
  List<Integer> levelStarts() {
    List<Integer> starts =
        new ArrayList<>(
            ChangePoints.find(scaled, (from, to) -> Math.abs(worsening(from, to)) / margin));
    splitGrossRegressionsAtEnd(starts);
    splitGrossRegressionAtStart(starts);
    return starts;
  }

  /**
   * Returns whether several recent runs of the last level, which starts at this index, are worse
   * than it by the margin.
   */
  boolean hasSeveralBadRecentRuns(int levelStart) {
    double level = MedianAndMad.median(scaled, levelStart, scaled.length);
    int badRuns = 0;
    for (int i = Math.max(levelStart, scaled.length - RECENT_RUNS); i < scaled.length; i++) {
      if (isClearlyWorse(level, scaled[i], margin)) {
        badRuns++;
      }
    }
    return badRuns > 1;
  }

  /** This repeats, because a second gross regression can follow right after the first. */
  private void splitGrossRegressionsAtEnd(List<Integer> starts) {
    int length = scaled.length;
    int levelStart = starts.get(starts.size() - 2);
    while (length > 2 && length - levelStart > 1) {
      double level = MedianAndMad.median(scaled, levelStart, length - 1);
      int firstBad = length;
      while (firstBad - 1 > levelStart && isGrosslyWorse(level, scaled[firstBad - 1])) {
        firstBad--;
      }
      if (firstBad == length) {
        return;
      }
      starts.add(starts.size() - 1, firstBad);
      levelStart = firstBad;
    }
  }

  /**
   * Two or three good runs at the start are too few for a level, but a gross regression after them
   * must stay reported.
   */
  private void splitGrossRegressionAtStart(List<Integer> starts) {
    int levelEnd = starts.get(1);
    double level = MedianAndMad.median(scaled, 0, levelEnd);
    int goodRuns = 0;
    while (goodRuns < levelEnd - 1 && isGrosslyWorse(scaled[goodRuns], level)) {
      goodRuns++;
    }
    if (goodRuns > 1) {
      starts.add(1, goodRuns);
    }
  }

  private boolean isGrosslyWorse(double from, double to) {
    return isClearlyWorse(from, to, gross)
        && (logarithmic || !measure.couldBeStrayEvents(from, to));
  }

  /**
   * Returns whether {@code to} is worse than {@code from} by this share, and by more than noise
   * explains.
   */
  private boolean isClearlyWorse(double from, double to, double share) {
    return Math.abs(to - from) > MIN_DEVIATIONS * noise && worsening(from, to) >= share;
  }

  private double worsening(double from, double to) {
    return logarithmic
        ? measure.worsening(Math.exp(from), Math.exp(to))
        : measure.worsening(from, to);
  }
}
