package dev.shakedown.cli.hardware;

import dev.shakedown.cli.exit.ExitStatus;
import dev.shakedown.cli.hardware.Step.State;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.summary.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a step's command did into its result.
 *
 * @param stopReason why the check stopped the command; null if it ended by itself
 * @param status its exit status; null if it has not exited, or died of a signal
 */
record StepJudge(
    String name,
    String folder,
    Duration duration,
    @Nullable String stopReason,
    @Nullable Integer status) {

  /** Any other status means that Shakedown itself failed. */
  private static final List<Integer> VERDICT_STATUSES =
      List.of(ExitStatus.PASS, ExitStatus.FAIL, ExitStatus.INCONCLUSIVE);

  /** Judges a step that only gathers facts. */
  Step ofFacts() {
    Findings.Builder findings = new Findings.Builder();
    if (stopReason != null) {
      findings.add(NotChecked.optional(name, stopReason));
    }
    return step(State.RECORDED, findings);
  }

  /** The result is null if the command printed none. */
  Step of(@Nullable StepOutput result) {
    Findings.Builder findings = new Findings.Builder();
    boolean internalError =
        stopReason == null
            && (result == null || status == null || !VERDICT_STATUSES.contains(status));
    if (stopReason != null) {
      findings.add(NotChecked.required(name, stopReason));
    } else if (internalError) {
      findings.add(
          NotChecked.required(name, "Shakedown itself failed; see " + folder + " in the archive"));
    }
    if (result == null) {
      return step(internalError ? State.ERROR : State.INCONCLUSIVE, findings);
    }
    result.findings().forEach(finding -> findings.add(withEvidenceInFolder(finding)));
    List<StepOutput.PointResult> points = result.points();
    // A run that skips everything is inconclusive, but here the other steps decide.
    boolean nothingRan =
        !points.isEmpty() && points.stream().allMatch(point -> point.verdict() == null);
    Set<String> gpus = new HashSet<>();
    Set<String> skipReasons = new HashSet<>();
    for (StepOutput.PointResult point : points) {
      String why = point.skipped();
      String gpu = point.params().get(RunHeader.GPU);
      if (why != null) {
        skipReasons.add(why);
      } else if (gpu != null) {
        gpus.add(gpu);
      }
    }
    List<NotChecked> gaps = new ArrayList<>();
    // A run that was stopped advises resuming it, which a step cannot do.
    List<NotChecked> ofRun = stopReason == null ? result.notChecked() : List.of();
    for (NotChecked item : ofRun) {
      if (item.required()) {
        if (!nothingRan) {
          findings.add(item);
        }
      } else if (skipReasons.contains(item.why())) {
        findings.add(nothingRan ? NotChecked.optional(name, item.why()) : item);
      } else if (!gpus.isEmpty()) {
        gaps.add(item);
      }
    }
    State state = stateOf(result.verdict(), internalError, nothingRan);
    return new Step(name, folder, state, duration.toNanos(), findings.build(), gpus, gaps);
  }

  private State stateOf(Verdict verdict, boolean internalError, boolean nothingRan) {
    if (verdict == Verdict.FAIL) {
      return State.FAIL;
    }
    if (internalError) {
      return State.ERROR;
    }
    if (stopReason != null) {
      return State.INCONCLUSIVE;
    }
    if (nothingRan) {
      return State.SKIPPED;
    }
    return verdict == Verdict.PASS ? State.PASS : State.INCONCLUSIVE;
  }

  private Finding withEvidenceInFolder(Finding finding) {
    return finding.withEvidence(
        finding.evidence().stream()
            .map(path -> folder + "/" + HardwareCheck.RUN_FOLDER + "/" + path)
            .toList());
  }

  private Step step(State state, Findings.Builder findings) {
    return new Step(name, folder, state, duration.toNanos(), findings.build(), Set.of(), List.of());
  }
}
