package dev.shakedown.results.digest;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.LoadFile;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.BadInputException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One run, small enough that thousands fit in memory.
 *
 * @param started orders the runs even if they are not {@code dated}, as rows of an imported table
 *     may not be
 * @param reasons why the run as a whole cannot pass
 * @param conditions the state of its GPUs, and what it left out; they name no node
 * @param axes of each scenario
 * @param load null if the run has no record of it
 */
public record RunDigest(
    Path folder,
    String node,
    Instant started,
    boolean dated,
    boolean emulated,
    boolean imported,
    String suite,
    Map<String, String> facts,
    List<String> reasons,
    Findings conditions,
    Map<String, Map<String, AxisKind>> axes,
    Map<PointKey, PointDigest> points,
    @Nullable HostLoad load) {

  /** Throws {@link BadInputException} for a run that is damaged or empty. */
  static RunDigest of(Path folder, boolean inDetail, Interner shared) {
    RunFolder run = RunFolder.open(folder);
    RunHeader header = run.header();
    Plan plan = header.plan();
    Map<Integer, TrialValuesCollector> spreads = new HashMap<>();
    Summary summary =
        Summary.of(
            run,
            trial -> {
              if (inDetail
                  && plan.scenarioOf(plan.points().get(trial.point())).expects(trial.outcome())) {
                spreads
                    .computeIfAbsent(trial.point(), point -> new TrialValuesCollector())
                    .add(trial);
              }
            });
    if (summary.trials() == 0
        && plan.points().stream().allMatch(point -> point.skipped() == null)) {
      throw new BadInputException(folder.resolve("trials.csv") + " has no trial");
    }
    Map<PointKey, PointDigest> points = new LinkedHashMap<>();
    for (int i = 0; i < plan.points().size(); i++) {
      Point point = plan.points().get(i);
      PointResult result = summary.results().get(i);
      PointKey pointKey = shared.intern(new PointKey(point.scenario(), point.params()));
      points.put(
          pointKey,
          tally(
              pointKey,
              plan.scenarioOf(point),
              result,
              spreads.get(i),
              summary.state() == RunState.COMPLETE,
              shared));
    }
    Map<String, Map<String, AxisKind>> axes = new HashMap<>();
    plan.scenarios().forEach(scenario -> axes.put(scenario.name(), scenario.axes()));
    return new RunDigest(
        folder,
        FleetFolder.nodeOf(folder).orElse(header.hostName()),
        Instant.parse(header.started()),
        !header.host().containsKey(RunHeader.UNDATED),
        header.emulated(),
        header.isImported(),
        Objects.toString(plan.suite(), ""),
        shared.intern(HostFacts.of(summary)),
        summary.reasons(),
        shared.intern(summary.conditions()),
        shared.intern(axes),
        points,
        HostLoad.of(LoadFile.samplesOf(run), summary.elapsedNs()));
  }

  /** Only the points at which the axis has this value, as it was typed, and without that axis. */
  public RunDigest at(String axis, String typed) {
    Map<PointKey, PointDigest> some = new LinkedHashMap<>();
    points.forEach(
        (pointKey, pointDigest) -> {
          String value = pointKey.params().get(axis);
          if (value != null
              && value.equalsIgnoreCase(kindOf(pointKey.scenario(), axis).canonical(typed))) {
            some.put(pointKey.without(axis), pointDigest);
          }
        });
    Map<String, String> withAxis = new LinkedHashMap<>(facts);
    withAxis.put(HostFacts.LABEL + axis, typed);
    return new RunDigest(
        folder,
        node,
        started,
        dated,
        emulated,
        imported,
        suite,
        withAxis,
        reasons,
        conditions,
        axes,
        some,
        load);
  }

  /** The same, with these kinds of finding allowed as well as those that the run itself allowed. */
  RunDigest allowing(List<String> kinds) {
    return new RunDigest(
        folder,
        node,
        started,
        dated,
        emulated,
        imported,
        suite,
        facts,
        reasons,
        conditions.allowing(kinds),
        axes,
        points,
        load);
  }

  /** Its conditions, and whatever left it unfinished, as findings about its node. */
  public Findings findings() {
    Findings.Builder findings = new Findings.Builder();
    // The evidence lies in the run's own folder, which a verdict's report cannot link to.
    conditions.found().forEach(finding -> findings.add(finding.withEvidence(List.of())));
    conditions.notChecked().forEach(findings::add);
    reasons.forEach(why -> findings.add(NotChecked.required("the run " + folder, why)));
    return findings.build().on(node);
  }

  public AxisKind kindOf(String scenario, String axis) {
    return axes.getOrDefault(scenario, Map.of()).getOrDefault(axis, AxisKind.TEXT);
  }

  private static PointDigest tally(
      PointKey pointKey,
      ScenarioInfo scenario,
      PointResult result,
      @Nullable TrialValuesCollector ofTrials,
      boolean whole,
      Interner shared) {
    Map<Measure, Double> values = new LinkedHashMap<>();
    Map<String, Metric> declared = new HashMap<>();
    scenario.metrics().forEach(metric -> declared.put(metric.name(), metric));
    result
        .allMetrics()
        .forEach(
            (key, found) -> {
              Measure measure = Measure.of(requireNonNull(declared.get(key.name())), key.subject());
              values.put(shared.intern(measure), found.estimate().value());
            });
    Map<Measure, TrialValues> spreads = new HashMap<>();
    Map<String, Histogram> histograms = new LinkedHashMap<>();
    result
        .latencies()
        .forEach(
            (name, latency) -> {
              for (Statistic statistic : Statistic.values()) {
                Double nanos =
                    statistic == Statistic.P50 && latency.histogram().getTotalCount() == 1
                        ? Statistic.MAX.of(latency.histogram())
                        : statistic.of(latency.histogram());
                if (nanos != null) {
                  Measure measure = Measure.of(name, statistic);
                  values.put(
                      shared.intern(pointKey.isCalibration() ? measure.asSecondary() : measure),
                      nanos);
                }
              }
              if (ofTrials != null) {
                histograms.put(name, latency.histogram());
              }
            });
    if (ofTrials != null) {
      values
          .keySet()
          .forEach(
              measure ->
                  Optional.ofNullable(ofTrials.of(measure))
                      .ifPresent(spread -> spreads.put(measure, spread)));
    }
    Map<String, Rate> rates =
        result.failureRate() == null
            ? Map.of()
            : Map.of(
                Limit.FAILURE_RATE,
                result.failureRate(),
                Limit.HANG_RATE,
                requireNonNull(result.hangRate()));
    return new PointDigest(
        values,
        Map.copyOf(spreads),
        ofTrials == null ? Map.of() : histograms,
        scenario.countsHangs() || scenario.exhaustedBy() != null,
        shared.intern(rates),
        result.signatures(),
        result.verdict(),
        List.copyOf(result.reasons()),
        result.limits(),
        result.flags(),
        whole,
        shared.intern(unmeasured(scenario, result)));
  }

  private static List<String> unmeasured(ScenarioInfo scenario, PointResult result) {
    Set<String> measured =
        result.allMetrics().keySet().stream().map(MetricKey::name).collect(Collectors.toSet());
    Stream<String> metrics =
        scenario.metrics().stream()
            .filter(metric -> metric.charted() && !measured.contains(metric.name()))
            .map(Metric::name);
    Stream<String> latencies =
        scenario.latencies().stream()
            .filter(latency -> !result.latencies().containsKey(latency.name()))
            .map(latency -> Measure.of(latency.name(), Statistic.P50).name());
    return Stream.concat(metrics, latencies).toList();
  }
}
