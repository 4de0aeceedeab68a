package dev.shakedown.results.summary;

import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Rate;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.statistics.inference.FisherExactTest;

/**
 * Whether one value of an axis fails more often than the value that fails least. Each side pools
 * the other axes.
 *
 * @param p two-sided, by Fisher's exact test
 * @param adjustedP times the number of pairs of values that the scenario has (Bonferroni), which
 *     also covers having picked the best to compare with
 */
public record AxisComparison(
    String scenario,
    String axis,
    Side worse,
    Side better,
    double p,
    double adjustedP,
    boolean significant) {
  private static final double ALPHA = 0.05;

  /** The trials at one value of the axis, without errors. */
  public record Side(String value, long failures, long trials) {
    double rate() {
      return (double) failures / (double) trials;
    }
  }

  /** The most significant first. */
  static List<AxisComparison> find(ScenarioInfo scenario, List<PointResult> results) {
    Map<String, Collection<Side>> axes = new LinkedHashMap<>();
    scenario.axes().keySet().forEach(axis -> axes.put(axis, sides(scenario, axis, results)));
    long pairs =
        axes.values().stream().mapToLong(sides -> sides.size() * (sides.size() - 1L) / 2).sum();
    List<AxisComparison> comparisons = new ArrayList<>();
    axes.forEach(
        (axis, sides) ->
            sides.stream()
                .min(Comparator.comparingDouble(Side::rate))
                .ifPresent(
                    best ->
                        sides.stream()
                            .filter(side -> side.rate() > best.rate())
                            .forEach(
                                side -> {
                                  double p =
                                      FisherExactTest.withDefaults()
                                          .test(new int[][] {row(side), row(best)})
                                          .getPValue();
                                  comparisons.add(
                                      new AxisComparison(
                                          scenario.name(),
                                          axis,
                                          side,
                                          best,
                                          p,
                                          Math.min(1, p * (double) pairs),
                                          p * (double) pairs < ALPHA));
                                })));
    comparisons.sort(Comparator.comparingDouble(AxisComparison::p));
    return comparisons;
  }

  public String sentence(ScenarioInfo info) {
    Function<Side, String> name = side -> info.label(Map.of(axis, side.value), List.of(axis));
    String counts =
        worse.failures
            + " in "
            + worse.trials
            + " against "
            + better.failures
            + " in "
            + better.trials;
    String test =
        "Fisher's exact test, "
            + (adjustedP < 1e-4
                ? "p < 0.0001"
                : "p = " + new BigDecimal(adjustedP).round(new MathContext(2)).toPlainString());
    return significant
        ? name.apply(worse)
            + " fails more often than "
            + name.apply(better)
            + ": "
            + counts
            + " ("
            + test
            + ")."
        : name.apply(worse)
            + " and "
            + name.apply(better)
            + " cannot be told apart by so few trials: "
            + counts
            + " ("
            + test
            + ").";
  }

  private static Collection<Side> sides(
      ScenarioInfo scenario, String axis, List<PointResult> results) {
    Map<String, Side> sides = new LinkedHashMap<>();
    for (PointResult result : results) {
      Rate rate = result.failureRate();
      String value = result.params().get(axis);
      if (rate != null && value != null && result.scenario().equals(scenario.name())) {
        sides.merge(
            value,
            new Side(value, rate.events(), rate.trials()),
            (one, other) ->
                new Side(value, one.failures + other.failures, one.trials + other.trials));
      }
    }
    return sides.values();
  }

  private static int[] row(Side side) {
    return new int[] {Math.toIntExact(side.failures), Math.toIntExact(side.trials - side.failures)};
  }
}
