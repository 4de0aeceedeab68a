package dev.shakedown.results.compare;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.digest.TrialValues;
import dev.shakedown.results.stats.Difference;
import dev.shakedown.results.stats.RunningMean;
import dev.shakedown.results.text.Formats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;

/**
 * One figure on both sides, at the highest level that is repeated: nodes, runs or trials. A row's
 * two numbers and its change all come from here, so that they agree.
 *
 * @param logarithmic whether the means are of logarithms, which makes their difference a ratio
 * @param baseMean NEW's mean is this and the difference
 * @param size how many of the unit the smaller side has
 * @param byNode the difference on each node that both sides have, if BASE has several
 */
record ComparedMeans(
    boolean logarithmic,
    double baseMean,
    Difference difference,
    Unit unit,
    long size,
    Map<String, Double> byNode) {

  private static final MathContext DIGITS = new MathContext(12);

  /** What is repeated. */
  enum Unit {
    NODE,
    RUN,
    TRIAL
  }

  /** Each side gives the trials of its runs by node, and has at least one node. */
  static ComparedMeans of(
      Map<String, List<TrialValues>> before, Map<String, List<TrialValues>> after) {
    boolean logarithmic = allPositive(before) && allPositive(after);
    RunningMean pairedBase = new RunningMean();
    RunningMean pairs = new RunningMean();
    Map<String, Double> byNode = new TreeMap<>(Formats.NATURAL_ORDER);
    for (String node : before.keySet().stream().filter(after::containsKey).toList()) {
      double earlier = overRuns(requireNonNull(before.get(node)), logarithmic).mean();
      double later = overRuns(requireNonNull(after.get(node)), logarithmic).mean();
      pairedBase.add(earlier);
      pairs.add(later - earlier);
      if (before.size() > 1) {
        byNode.put(node, later - earlier);
      }
    }
    if (pairs.count() > 1) {
      Difference difference = Difference.ofPairs(pairs);
      return new ComparedMeans(
          logarithmic, pairedBase.mean(), difference, Unit.NODE, pairs.count(), byNode);
    }
    Unit unit = highestRepeated(before, after);
    RunningMean one = over(unit, before, logarithmic);
    RunningMean other = over(unit, after, logarithmic);
    long size = Math.min(one.count(), other.count());
    Difference difference =
        size == 1 && unit != Unit.TRIAL
            ? Difference.withSingleValue(one, other)
            : Difference.ofIndependent(one, other);
    return new ComparedMeans(logarithmic, one.mean(), difference, unit, size, byNode);
  }

  /** The figure of a side that has nothing to be set against. */
  static double figureOf(Map<String, List<TrialValues>> side) {
    boolean logarithmic = allPositive(side);
    double mean = over(Unit.NODE, side, logarithmic).mean();
    return figure(mean, logarithmic);
  }

  double base() {
    return figureAt(0);
  }

  double next() {
    return figureAt(difference.value());
  }

  /** NEW over BASE, which must be above 0. */
  ComparisonRow.Change ratio() {
    return change(offset -> figureAt(offset) / base());
  }

  /** NEW less BASE. */
  ComparisonRow.Change plainDifference() {
    return change(offset -> figureAt(offset) - base());
  }

  /** The difference that is this share of BASE. If BASE is 0, it is the share of one unit. */
  double offsetOf(double share) {
    if (logarithmic) {
      return Math.log1p(share);
    }
    return baseMean == 0 ? share : share * Math.abs(baseMean);
  }

  private ComparisonRow.Change change(DoubleUnaryOperator atOffset) {
    double value = atOffset.applyAsDouble(difference.value());
    if (!difference.hasInterval()) {
      return new ComparisonRow.Change(value, null, null);
    }
    double half = difference.halfWidth();
    return new ComparisonRow.Change(
        value,
        atOffset.applyAsDouble(difference.value() - half),
        atOffset.applyAsDouble(difference.value() + half));
  }

  private double figureAt(double offset) {
    return figure(baseMean + offset, logarithmic);
  }

  /** Rounded, so that a constant 1000 does not come back from its logarithm as 999.9999999. */
  private static double figure(double mean, boolean logarithmic) {
    double figure = logarithmic ? Math.exp(mean) : mean;
    return Double.isFinite(figure)
        ? BigDecimal.valueOf(figure).round(DIGITS).doubleValue()
        : figure;
  }

  private static boolean allPositive(Map<String, List<TrialValues>> side) {
    return side.values().stream().flatMap(List::stream).allMatch(TrialValues::isPositive);
  }

  private static Unit highestRepeated(
      Map<String, List<TrialValues>> before, Map<String, List<TrialValues>> after) {
    if (before.size() > 1 || after.size() > 1) {
      return Unit.NODE;
    }
    boolean severalRuns = Stream.of(before, after).anyMatch(side -> onlyNode(side).size() > 1);
    return severalRuns ? Unit.RUN : Unit.TRIAL;
  }

  private static RunningMean over(
      Unit unit, Map<String, List<TrialValues>> side, boolean logarithmic) {
    return switch (unit) {
      case NODE -> {
        RunningMean mean = new RunningMean();
        side.values().forEach(runs -> mean.add(overRuns(runs, logarithmic).mean()));
        yield mean;
      }
      case RUN -> overRuns(onlyNode(side), logarithmic);
      case TRIAL -> overTrials(onlyNode(side).get(0), logarithmic);
    };
  }

  private static List<TrialValues> onlyNode(Map<String, List<TrialValues>> side) {
    return side.values().iterator().next();
  }

  private static RunningMean overRuns(List<TrialValues> runs, boolean logarithmic) {
    RunningMean mean = new RunningMean();
    runs.forEach(run -> mean.add(overTrials(run, logarithmic).mean()));
    return mean;
  }

  private static RunningMean overTrials(TrialValues run, boolean logarithmic) {
    return logarithmic ? run.logs : run.plain;
  }
}
