package dev.shakedown.harness.run;

import dev.shakedown.harness.PointHistory;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretValues;
import dev.shakedown.results.summary.ReplayCommand;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts each finished trial, with its evidence, in the run folder and the ledger, and keeps secrets
 * out of them.
 */
public final class TrialRecorder {
  /** Of each signature at each point. More would show nothing new. */
  static final int MAX_EVIDENCE_PER_SIGNATURE = 5;

  /**
   * Past this many folders in all, only a new signature gets one; past twice as many, none does.
   */
  static final int MAX_EVIDENCE_FOLDERS = 200;

  private final RunWriter writer;
  private final RunProgress runProgress;
  private final Consumer<TrialRecord> listener;
  private final Supervisor supervisor;
  private final long runBeganNs;

  /** The listener sees each trial once it is on record. */
  public TrialRecorder(
      RunWriter writer,
      RunProgress runProgress,
      Supervisor supervisor,
      Consumer<TrialRecord> listener) {
    this.writer = writer;
    this.runProgress = runProgress;
    this.listener = listener;
    this.supervisor = supervisor;
    this.runBeganNs =
        supervisor.clock().nanoTime() - supervisor.suspendedNs() - runProgress.elapsed().toNanos();
  }

  public Plan plan() {
    return runProgress.plan();
  }

  public RunHeader header() {
    return writer.header();
  }

  PointHistory historyOf(int point) {
    return runProgress.historyOf(point);
  }

  public Schedule newSchedule() {
    return new Schedule(writer.header().seed(), runProgress);
  }

  /** Records a trial that began and ended at these times of {@link Clock#nanoTime}. */
  public void record(TrialId id, long began, long ended, TrialResult result) throws IOException {

    Fault fault = result.fault();
    SecretValues secrets = ProcessSecrets.get();
    if (fault != null) {
      // A secret that stands beside its name in one place may stand alone in another.
      secrets = secrets.withThoseInTexts(result.evidence().values());
      fault = secrets.hide(fault);
    }
    String evidence = fault == null ? null : keepEvidence(id, fault, result.evidence(), secrets);
    TrialRecord trial = recordOf(id, began, ended, result, fault, evidence);
    writer.append(trial);
    runProgress.add(trial);
    listener.accept(trial);
  }

  /** Keeps the metrics and telemetry, if there are any, of a trial that does not count. */
  public void recordUnfinished(TrialId id, long began, long ended, TrialResult result)
      throws IOException {
    if (!result.metrics().isEmpty() || !result.observations().gpuSamples().isEmpty()) {
      writer.keepUnfinished(recordOf(id, began, ended, result, null, null));
    }
  }

  private TrialRecord recordOf(
      TrialId id,
      long began,
      long ended,
      TrialResult result,
      @Nullable Fault fault,
      @Nullable String evidence) {
    long now = supervisor.clock().nanoTime();
    long runStartNs = runBeganNs + supervisor.suspendedNs();
    return new TrialRecord(
        id,
        supervisor.clock().now().minusNanos(now - began).truncatedTo(ChronoUnit.MILLIS),
        ended - began,
        now - runStartNs,
        fault,
        evidence,
        result.usage(),
        plannedMetrics(id, result),
        result.latencies(),
        result.observations().gpuSamples(),
        result.observations().portSamples().stream()
            .map(sample -> sample.since(runStartNs))
            .toList());
  }

  /** A resumed run leaves out any metric that its scenario has gained since the run began. */
  private Map<MetricKey, Double> plannedMetrics(TrialId id, TrialResult result) {
    List<Metric> planned = plan().scenarioOf(plan().points().get(id.point())).metrics();
    Map<MetricKey, Double> metrics = new LinkedHashMap<>(result.metrics());
    metrics
        .keySet()
        .removeIf(key -> planned.stream().noneMatch(metric -> metric.name().equals(key.name())));
    return metrics;
  }

  private @Nullable String keepEvidence(
      TrialId id, Fault fault, Map<String, String> evidence, SecretValues secrets)
      throws IOException {
    if (evidence.isEmpty()) {
      return null;
    }
    int alike = runProgress.evidenceKept(id.point(), fault);
    if (alike >= MAX_EVIDENCE_PER_SIGNATURE
        || runProgress.evidenceKept() >= (alike == 0 ? 2 : 1) * MAX_EVIDENCE_FOLDERS) {
      return null;
    }
    Map<String, String> files = new LinkedHashMap<>(evidence);
    files.replaceAll((name, text) -> secrets.hide(text));
    String account =
        """
        outcome: %s
        cause: %s
        point: %s
        replay: %s
        files, the likeliest culprit's output first: %s
        """
            .formatted(
                fault.outcome() + (writer.header().emulated() ? ", on emulated hardware" : ""),
                fault.detail(),
                Point.format(writer.header().plan().points().get(id.point()).params()),
                ReplayCommand.of(writer.header(), id),
                String.join(" ", files.keySet()));
    files.put("trial.txt", account);
    return writer.keepEvidence(id.number(), files);
  }
}
