package dev.shakedown.results.compare;

import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.TrialValues;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.PointResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What the runs of one side have at one point, by node.
 *
 * @param imported the part of that which was imported
 */
record ComparisonSide(Map<String, List<PointDigest>> byNode, List<PointDigest> imported) {
  static ComparisonSide of(Map<String, List<RunDigest>> nodes, PointKey pointKey) {
    Map<String, List<PointDigest>> found = new LinkedHashMap<>();
    nodes.forEach(
        (node, runs) ->
            found.put(
                node,
                runs.stream()
                    .map(run -> run.points().get(pointKey))
                    .filter(Objects::nonNull)
                    .toList()));
    List<PointDigest> imported =
        nodes.values().stream()
            .flatMap(List::stream)
            .filter(RunDigest::imported)
            .map(run -> run.points().get(pointKey))
            .filter(Objects::nonNull)
            .toList();
    return new ComparisonSide(found, imported);
  }

  Stream<PointDigest> results() {
    return byNode.values().stream().flatMap(List::stream);
  }

  boolean ran() {
    return results().anyMatch(PointDigest::ran);
  }

  /**
   * The names of what must be there to judge the node: its headline figures, and its rates if it
   * ran.
   */
  Set<String> requiredMetricsOn(String node) {
    return byNode.getOrDefault(node, List.of()).stream()
        .flatMap(
            run ->
                Stream.concat(
                    run.rates().keySet().stream(),
                    run.values().keySet().stream()
                        .filter(measure -> measure.decidesVerdict(false))
                        .map(Measure::name)))
        .collect(Collectors.toSet());
  }

  /** Each run's, for the nodes that have any. */
  Map<String, List<TrialValues>> trialValues(Measure measure) {
    Map<String, List<TrialValues>> spreads = new LinkedHashMap<>();
    byNode.forEach(
        (node, runs) ->
            spreads.put(
                node,
                runs.stream()
                    .map(run -> run.trialValues().get(measure))
                    .filter(Objects::nonNull)
                    .toList()));
    spreads.values().removeIf(List::isEmpty);
    return spreads;
  }

  /** The largest error that an imported tool gave, as a share; NaN if it gave none. */
  double reportedError() {
    Measure error = Measure.of(Metric.REPORTED_ERROR);
    return results()
        .mapToDouble(run -> run.values().getOrDefault(error, Double.NaN))
        .max()
        .orElse(Double.NaN);
  }

  /** Those that any run has a value of. */
  List<Measure> measures() {
    return results().flatMap(run -> run.values().keySet().stream()).distinct().toList();
  }

  boolean isStressTest() {
    return results().anyMatch(PointDigest::stressTest);
  }

  /** Whether it had trials, and all of them failed. */
  boolean everyTrialFailed() {
    Rate failures = rate(Limit.FAILURE_RATE);
    return failures != null && failures.events() == failures.trials();
  }

  /** Only for a side that has a failure. */
  String commonestFailure() {
    FailureGroup commonest = failures().get(0);
    return commonest.outcome() + ": " + commonest.text();
  }

  /** Those of benchmarks that were read from a log. */
  List<FailureGroup> importedFailures() {
    return FailureGroup.merge(
        imported.stream().filter(run -> !run.stressTest()).flatMap(run -> run.failures().stream()));
  }

  List<PointResult.LimitResult> limits() {
    return results().flatMap(run -> run.limits().stream()).toList();
  }

  @Nullable Rate rate(String name) {
    List<Rate> rates =
        results().map(run -> run.rates().get(name)).filter(Objects::nonNull).toList();
    return Rate.of(
        rates.stream().mapToLong(Rate::events).sum(), rates.stream().mapToLong(Rate::trials).sum());
  }

  List<FailureGroup> failures() {
    return FailureGroup.merge(results().flatMap(run -> run.failures().stream()));
  }

  double wrongShare() {
    Rate all = rate(Limit.FAILURE_RATE);
    return all == null
        ? 0
        : (double)
                failures().stream()
                    .filter(each -> each.outcome() == Outcome.WRONG)
                    .mapToLong(FailureGroup::count)
                    .sum()
            / (double) all.trials();
  }

  List<FailureGroup> failuresNotIn(ComparisonSide other) {
    Set<String> known =
        other.failures().stream()
            .map(each -> each.outcome() + each.text())
            .collect(Collectors.toSet());
    return failures().stream()
        .filter(each -> !known.contains(each.outcome() + each.text()))
        .toList();
  }

  Histogram histogram(String latency) {
    Histogram merged = new Histogram(3);
    results()
        .map(run -> run.histograms().get(latency))
        .filter(Objects::nonNull)
        .forEach(merged::add);
    return merged;
  }
}
