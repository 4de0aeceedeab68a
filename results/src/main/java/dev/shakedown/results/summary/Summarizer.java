package dev.shakedown.results.summary;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.GpuEvidence;
import dev.shakedown.results.finding.GpuHealth;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.Formats;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads a run's record once, and gives the run its verdict. */
final class Summarizer {
  private final Plan plan;
  private final List<PointAccumulator> tallies;
  private final Map<String, GpuHistory.Builder> gpus =
      new TreeMap<>(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
  private final NodeFailureAnalysis.Builder nodes;
  private final GpuEvidence evidence;
  private final List<TrialRecord> unfinished;
  private final BitSet recordedNumbers = new BitSet();
  private int unfinishedAdded;
  private long trials;
  private long elapsedNs;
  private boolean caught;

  private Summarizer(RunFolder run) {
    this.plan = run.header().plan();
    this.nodes = new NodeFailureAnalysis.Builder(run.header().shares());
    this.unfinished = run.unfinishedTrials();
    this.evidence = new GpuEvidence(run.header());
    this.tallies = plan.points().stream().map(point -> new PointAccumulator(run, point)).toList();
  }

  static Summary summarize(RunFolder run, Consumer<TrialRecord> listener) {
    Summarizer summarizer = new Summarizer(run);
    run.forEachTrial(listener.andThen(summarizer::add));
    summarizer.addUnfinishedUpTo(Instant.MAX);
    return summarizer.conclude(run);
  }

  private void add(TrialRecord trial) {
    tallies.get(trial.point()).add(trial);
    recordedNumbers.set(trial.number());
    addUnfinishedUpTo(trial.started());
    addTelemetry(trial);
    nodes.add(trial.outcome());
    trials++;
    elapsedNs = trial.runElapsedNs();
    caught |= plan.hunt() != null && plan.hunt().endsWith(trial.fault());
  }

  /** Telemetry is taken in the order of time, because a count of errors is judged by its rise. */
  private void addUnfinishedUpTo(Instant time) {
    while (unfinishedAdded < unfinished.size()
        && unfinished.get(unfinishedAdded).ended().isBefore(time)) {
      addTelemetry(unfinished.get(unfinishedAdded++));
    }
  }

  private void addTelemetry(TrialRecord trial) {
    GpuSample.byGpu(trial.telemetry())
        .forEach(
            (gpu, samples) ->
                gpus.computeIfAbsent(gpu, key -> new GpuHistory.Builder()).add(trial, samples));
    evidence.add(trial);
  }

  private Summary conclude(RunFolder run) {
    RunHeader header = run.header();
    List<PointResult> results = new ArrayList<>();
    long missing = 0;
    boolean timeIsUp =
        plan.durationNs() != null
            && elapsedNs >= plan.durationNs()
            && header.state() == RunState.COMPLETE;
    for (int i = 0; i < tallies.size(); i++) {
      Point point = plan.points().get(i);
      Double share = Calibration.shareOfPeak(point, tallies.get(i), plan, tallies);
      results.add(PointJudge.judge(header, point, tallies.get(i), timeIsUp && !caught, share));
      missing += PointJudge.missingTrials(plan, point, tallies.get(i));
    }
    // A record that has lost its end is no longer complete, whatever run.json says.
    boolean cutShort =
        plan.durationNs() == null
            ? missing > 0
            : plan.totalTrials() > 0 && elapsedNs < plan.durationNs();
    RunState state =
        header.state() == RunState.COMPLETE && cutShort && !caught
            ? RunState.INTERRUPTED
            : header.state();

    List<String> shortfalls = shortfalls(header);
    List<String> reasons = shortfalls.isEmpty() ? reasons(state, caught ? 0 : missing) : shortfalls;
    Findings conditions =
        RunConditions.of(header, results, evidence)
            .plus(UnfinishedTrialNotes.of(plan, unfinished, recordedNumbers));
    Verdict verdict =
        results.stream()
            .map(PointResult::verdict)
            .filter(Objects::nonNull)
            .reduce(reasons.isEmpty() ? Verdict.PASS : Verdict.INCONCLUSIVE, Verdict::and)
            .and(Verdict.of(conditions));
    return new Summary(
        RunHeader.FORMAT,
        run.path().toAbsolutePath().normalize().toString(),
        state,
        verdict,
        header.emulated(),
        reasons,
        problemsBeforeAnyTrial(header),
        header.version(),
        header.hostName(),
        header.seed(),
        header.labels(),
        header.started(),
        header.ended(),
        trials,
        elapsedNs,
        results,
        ofEachScenario(scenario -> ExhaustionOnset.find(scenario, results)),
        ofEachScenario(scenario -> ConcurrencyKnee.find(header, scenario, results)),
        caveats(),
        ofEachScenario(scenario -> AxisComparison.find(scenario, results)),
        gpus.entrySet().stream().map(gpu -> gpu.getValue().build(gpu.getKey(), header)).toList(),
        conditions,
        nodes.build(),
        header);
  }

  private <T> List<T> ofEachScenario(Function<ScenarioInfo, List<T>> find) {
    return plan.scenarios().stream().map(find).flatMap(List::stream).toList();
  }

  /** Of the nodes that shared a hunt, or of the files that were imported. */
  private static List<String> shortfalls(RunHeader header) {
    List<String> shortfalls = new ArrayList<>(header.incompleteImports());
    for (NodeShare share : header.shares()) {
      if (share.shortfall() != null) {
        shortfalls.add(share.node() + ": " + share.shortfall());
      }
    }
    return shortfalls;
  }

  private List<String> reasons(RunState state, long missing) {
    String progress =
        plan.durationNs() == null
            ? trials + " of " + Formats.count(plan.totalTrials(), "trial")
            : Formats.count(trials, "trial");
    if (state == RunState.RUNNING) {
      return List.of("The run is still going, after " + progress + ".");
    }
    if (state == RunState.INTERRUPTED) {
      return List.of("The run was interrupted after " + progress + ". Finish it with --resume.");
    }
    if (missing > 0) {
      return List.of("The time ran out before every point had a trial. Give a longer --duration.");
    }
    return trials == 0 ? List.of("Nothing could run on this host.") : List.of();
  }

  private static List<String> problemsBeforeAnyTrial(RunHeader header) {
    Findings health = header.usesGpus() ? GpuHealth.of(header.host()) : Findings.NONE;
    return health.allowing(header.allowed()).failures().stream().map(Finding::text).toList();
  }

  private Map<String, String> caveats() {
    Map<String, String> caveats = new LinkedHashMap<>();
    plan.scenarios()
        .forEach(
            scenario ->
                Optional.ofNullable(scenario.caveat())
                    .ifPresent(text -> caveats.put(scenario.name(), text)));
    return caveats;
  }
}
