package dev.shakedown.results.trend;

import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.stats.MedianAndMad;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.RateChangePoints;
import java.util.ArrayList;
import java.util.List;

/**
 * The values of one metric on one node over its runs, split into levels.
 *
 * @param runIndices for each value, the index of its run among the node's runs
 * @param levelStarts the index of the value at which each level starts, followed by the number of
 *     values
 * @param levels the typical value of each level
 * @param stillWorse for each level, whether the current level is worse than it
 * @param possibleRegression whether several recent values are bad, but not enough of them to make a
 *     level
 */
record Series(
    PointKey pointKey,
    Measure measure,
    List<Integer> runIndices,
    List<Double> values,
    List<Integer> levelStarts,
    List<Double> levels,
    List<Boolean> stillWorse,
    boolean possibleRegression) {

  static Series ofMetric(
      PointKey pointKey,
      Measure measure,
      List<Integer> runIndices,
      List<Double> values,
      Thresholds thresholds) {
    double[] array = values.stream().mapToDouble(Double::doubleValue).toArray();
    LevelFinder finder = new LevelFinder(measure, array, thresholds);
    List<Integer> starts = finder.levelStarts();
    List<Double> levels = new ArrayList<>();
    for (int i = 1; i < starts.size(); i++) {
      levels.add(MedianAndMad.median(array, starts.get(i - 1), starts.get(i)));
    }
    int last = levels.size() - 1;
    List<Boolean> stillWorse =
        levels.stream()
            .map(level -> measure.worsening(level, levels.get(last)) >= thresholds.margin())
            .toList();
    boolean possibleRegression = finder.hasSeveralBadRecentRuns(starts.get(last));
    return new Series(
        pointKey, measure, runIndices, values, starts, levels, stillWorse, possibleRegression);
  }

  static Series ofRate(PointKey pointKey, String name, List<Integer> runIndices, List<Rate> rates) {
    RateChangePoints finder = new RateChangePoints(rates);
    List<Integer> starts = finder.find();
    List<Rate> levels = new ArrayList<>();
    for (int i = 1; i < starts.size(); i++) {
      levels.add(finder.over(starts.get(i - 1), starts.get(i)));
    }
    Rate current = levels.get(levels.size() - 1);
    return new Series(
        pointKey,
        new Measure(MetricKey.of(name), Metric.SHARE, Metric.Better.LOWER, Measure.Role.PRIMARY),
        runIndices,
        rates.stream().map(Rate::value).toList(),
        starts,
        levels.stream().map(Rate::value).toList(),
        levels.stream().map(level -> RateChangePoints.isAbove(current, level)).toList(),
        /* possibleRegression= */ false);
  }

  /** Returns a name such as {@code gpu.copy gpu=1 bytes_per_second}. */
  String name() {
    return pointKey.format() + " " + measure.name();
  }

  /** Returns the index of the newest run that has this metric. */
  int lastRun() {
    return runIndices.get(runIndices.size() - 1);
  }

  List<Integer> runIndicesOfLevel(int level) {
    return runIndices.subList(levelStarts.get(level), levelStarts.get(level + 1));
  }
}
