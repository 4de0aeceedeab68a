package dev.shakedown.results.trend;

import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.stats.ChangePoints;
import dev.shakedown.results.stats.MedianAndMad;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.RateChangePoints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/**
 * One figure of one node through its runs, cut into levels.
 *
 * @param runIndices for each value, the index of its run among the node's
 * @param levelStarts the index at which each level begins, and then the length
 * @param stillWorse of each level, whether the present one is still worse than it
 * @param possibleRegression whether several of the last values are past the margin, but make no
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
  /** Standard deviations of the nightly noise that a gross fall must also pass. */
  private static final double UNHEARD_OF = 5;

  private static final int RECENT = 7;

  /** By what share the second is worse; 0 if noise could explain that. */
  private interface Drift {
    double between(double from, double to);
  }

  static Series ofMetric(
      PointKey pointKey,
      Measure measure,
      List<Integer> runs,
      List<Double> values,
      Thresholds thresholds) {
    double[] plain = values.stream().mapToDouble(Double::doubleValue).toArray();
    boolean positive = Arrays.stream(plain).allMatch(value -> value > 0);
    double[] scaled = positive ? Arrays.stream(plain).map(Math::log).toArray() : plain;
    DoubleUnaryOperator back = positive ? Math::exp : DoubleUnaryOperator.identity();
    List<Integer> starts =
        new ArrayList<>(
            ChangePoints.find(
                scaled,
                (from, to) ->
                    Math.abs(measure.worsening(back.applyAsDouble(from), back.applyAsDouble(to)))
                        / thresholds.margin()));

    int length = plain.length;
    double noise = ChangePoints.noise(Arrays.copyOf(scaled, Math.max(0, length - 1)));
    double gross = Math.max(thresholds.gross(), thresholds.margin());
    Drift drift =
        (from, to) ->
            Math.abs(to - from) > UNHEARD_OF * noise
                ? measure.worsening(back.applyAsDouble(from), back.applyAsDouble(to))
                : 0;

    // A level too short to be one still counts if a gross fall ended it: first at the end, and then
    // at the start.
    for (int since = starts.get(starts.size() - 2);
        length - since > 1 && length > 2;
        since = starts.get(starts.size() - 2)) {
      double level = MedianAndMad.median(scaled, since, length - 1);
      int after = since;
      long fallen =
          IntStream.iterate(
                  length - 1,
                  i -> i > after && drift.between(level, scaled[i]) >= gross,
                  i -> i - 1)
              .count();
      if (fallen == 0) {
        break;
      }
      starts.add(starts.size() - 1, length - (int) fallen);
    }
    double first = MedianAndMad.median(scaled, 0, starts.get(1));
    long early =
        IntStream.range(0, starts.get(1) - 1)
            .takeWhile(i -> drift.between(scaled[i], first) >= gross)
            .count();
    if (early > 1) {
      starts.add(1, (int) early);
    }

    long odd = countRecentOutliers(scaled, starts.get(starts.size() - 2), drift, thresholds);
    List<Double> levels =
        IntStream.range(1, starts.size())
            .mapToObj(i -> MedianAndMad.median(plain, starts.get(i - 1), starts.get(i)))
            .toList();
    double present = levels.get(levels.size() - 1);
    return new Series(
        pointKey,
        measure,
        runs,
        values,
        starts,
        levels,
        levels.stream()
            .map(level -> measure.worsening(level, present) >= thresholds.margin())
            .toList(),
        odd > 1);
  }

  static Series ofRate(PointKey pointKey, String name, List<Integer> runs, List<Rate> rates) {
    RateChangePoints steps = new RateChangePoints(rates);
    List<Integer> starts = steps.find();
    List<Rate> levels =
        IntStream.range(1, starts.size())
            .mapToObj(i -> steps.over(starts.get(i - 1), starts.get(i)))
            .toList();
    Rate present = levels.get(levels.size() - 1);
    return new Series(
        pointKey,
        new Measure(MetricKey.of(name), Metric.SHARE, Metric.Better.LOWER, Measure.Role.PRIMARY),
        runs,
        rates.stream().map(Rate::value).toList(),
        starts,
        levels.stream().map(Rate::value).toList(),
        levels.stream()
            .map(
                level ->
                    present.value() > level.value() && RateChangePoints.isAbove(present, level))
            .toList(),
        false);
  }

  int lastRun() {
    return runIndices.get(runIndices.size() - 1);
  }

  private static long countRecentOutliers(
      double[] scaled, int since, Drift drift, Thresholds thresholds) {
    double usual = MedianAndMad.median(scaled, since, scaled.length);
    return IntStream.range(Math.max(since, scaled.length - RECENT), scaled.length)
        .filter(i -> drift.between(usual, scaled[i]) >= thresholds.margin())
        .count();
  }
}
