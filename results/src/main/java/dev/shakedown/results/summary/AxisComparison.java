package dev.shakedown.results.summary;

import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Rate;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.statistics.inference.FisherExactTest;

/**
 * Says whether one value of a parameter fails more often than the value that fails least. Each side
 * pools the other parameters.
 *
 * @param p two-sided, by Fisher's exact test
 * @param adjustedP p times the number of pairs of values in the scenario (Bonferroni's correction),
 *     which also allows for having picked the best value to compare with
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

  /**
   * The trials at one value of the parameter, without those that ended in Shakedown's own error.
   */
  public record Side(String value, long failures, long trials) {
    double rate() {
      return (double) failures / (double) trials;
    }

    private String counts() {
      return failures + " in " + trials;
    }
  }

  /** Returns the comparisons along all the parameters of a scenario, the most significant first. */
  static List<AxisComparison> find(ScenarioInfo scenario, List<PointResult> results) {
    Map<String, Collection<Side>> axes = new LinkedHashMap<>();
    scenario.axes().keySet().forEach(axis -> axes.put(axis, sides(scenario, axis, results)));
    axes.values().removeIf(Collection::isEmpty);
    long pairs =
        axes.values().stream().mapToLong(sides -> sides.size() * (sides.size() - 1L) / 2).sum();

    List<AxisComparison> comparisons = new ArrayList<>();
    for (Map.Entry<String, Collection<Side>> axis : axes.entrySet()) {
      Side best = Collections.min(axis.getValue(), Comparator.comparingDouble(Side::rate));
      for (Side side : axis.getValue()) {
        if (side.rate() > best.rate()) {
          comparisons.add(of(scenario.name(), axis.getKey(), side, best, pairs));
        }
      }
    }
    comparisons.sort(Comparator.comparingDouble(AxisComparison::p));
    return comparisons;
  }

  private static AxisComparison of(
      String scenario, String axis, Side worse, Side better, long pairs) {
    double p =
        FisherExactTest.withDefaults().test(new int[][] {row(worse), row(better)}).getPValue();
    double adjustedP = Math.min(1, p * (double) pairs);
    return new AxisComparison(scenario, axis, worse, better, p, adjustedP, adjustedP < ALPHA);
  }

  public String sentence(ScenarioInfo info) {
    String worseName = label(info, worse);
    String betterName = label(info, better);
    String conclusion =
        significant
            ? worseName + " fails more often than " + betterName
            : worseName + " and " + betterName + " cannot be told apart by so few trials";
    String pValue =
        adjustedP < 1e-4
            ? "p < 0.0001"
            : "p = " + new BigDecimal(adjustedP).round(new MathContext(2)).toPlainString();
    return conclusion
        + ": "
        + worse.counts()
        + " against "
        + better.counts()
        + " (Fisher's exact test, "
        + pValue
        + ").";
  }

  /** Returns text such as {@code mode=b}. */
  String label(ScenarioInfo info, Side side) {
    return info.label(Map.of(axis, side.value), List.of(axis));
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
