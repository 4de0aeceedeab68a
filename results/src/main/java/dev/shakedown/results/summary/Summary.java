package dev.shakedown.results.summary;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A run's figures and verdict.
 *
 * @param reasons why the run as a whole cannot pass; each result has its own besides
 * @param problems what was wrong with the GPUs or their driver before any trial, which fails the
 *     run
 * @param caveats by scenario
 * @param conditions the state of its GPUs, and what it left out; the findings include these
 */
@JsonPropertyOrder({"format", "folder", "state", "verdict", "emulated", "findings", "not_checked"})
public record Summary(
    int format,
    String folder,
    RunState state,
    Verdict verdict,
    boolean emulated,
    List<String> reasons,
    List<String> problems,
    String version,
    String host,
    long seed,
    Map<String, String> labels,
    String started,
    @Nullable String ended,
    long trials,
    long elapsedNs,
    List<PointResult> results,
    List<ExhaustionOnset> onsets,
    List<ConcurrencyKnee> knees,
    Map<String, String> caveats,
    List<AxisComparison> comparisons,
    List<GpuHistory> gpus,
    @JsonIgnore Findings conditions,
    @JsonIgnore NodeFailureAnalysis survey,
    @JsonIgnore RunHeader header) {

  /** Reads the record and judges it. */
  public static Summary of(RunFolder run) {
    return of(run, trial -> {});
  }

  /** The same, and shows each trial on the way. */
  public static Summary of(RunFolder run, Consumer<TrialRecord> listener) {
    return Summarizer.summarize(run, listener);
  }

  @JsonProperty
  public List<Finding> findings() {
    return RunFindings.of(this).found();
  }

  @JsonProperty
  public List<NotChecked> notChecked() {
    return RunFindings.of(this).notChecked();
  }

  /** The findings and what was not checked, as the reports open with them. */
  public List<ReportLine> openingLines() {
    return ReportLine.of(RunFindings.of(this), host);
  }

  /** Whether any trial ended in Shakedown's own fault. */
  public boolean hasErrors() {
    return results.stream().anyMatch(result -> result.count(Outcome.ERROR) > 0);
  }

  @JsonProperty
  @JsonInclude(JsonInclude.Include.NON_EMPTY)
  public List<NodeFailureAnalysis.NodeResult> nodes() {
    return survey.nodes();
  }
}
