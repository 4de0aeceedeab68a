package dev.shakedown.results.summary;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.text.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** All that a run's report opens with: its conditions, then what its points showed. */
final class RunFindings {
  /** Of one point. Its scenario's table of failures has the rest. */
  private static final int MAX_REASONS = 4;

  private final Summary summary;
  private final Findings.Builder findings = new Findings.Builder();

  private RunFindings(Summary summary) {
    this.summary = summary;
  }

  static Findings of(Summary summary) {
    RunFindings run = new RunFindings(summary);
    run.findings.addAll(summary.conditions());
    summary.reasons().forEach(why -> run.findings.add(NotChecked.required("the run", why)));
    List<ScenarioResults> sections = ScenarioResults.of(summary);
    sections.forEach(run::addSoleSettings);
    for (ScenarioResults section : sections) {
      section.results().forEach(result -> run.addResult(section, result));
    }
    SkippedPoints.of(summary.results()).stream()
        .filter(NotChecked::required)
        .forEach(run.findings::add);
    run.addPointsWithoutTrials();
    return run.findings.build().on(summary.host()).plus(run.ofSharedHunt());
  }

  private void addResult(ScenarioResults section, PointResult result) {
    String point =
        (result.scenario() + " " + section.scenario().label(result.params(), section.varyingAxes()))
            .strip();
    String reasons = Formats.firstFew(result.reasons(), MAX_REASONS, "; ");
    if (result.verdict() == Verdict.FAIL) {

      List<String> evidence =
          result.signatures().stream()
              .map(FailureGroup::evidence)
              .filter(folder -> folder != null && RunFolder.isEvidenceFolder(folder))
              .limit(MAX_REASONS)
              .toList();
      findings.add(
          Finding.failure(PointResult.kindOfFailure(result.limits()), point, reasons)
              .about(subjectOf(result))
              .withEvidence(evidence));
    } else if (result.verdict() == Verdict.INCONCLUSIVE && !isOnlyUnfinished(result)) {
      findings.add(NotChecked.required(point, reasons));
    }
    for (ResultWarning warning : result.flags()) {
      if (warning.kind() == ResultWarning.Kind.NOISY) {
        String text = Formats.count(warning.trials(), "trial") + " " + warning.text();
        findings.add(Finding.warning(FindingKind.NOISY_HOST, point, text));
      }
    }
    LinkAnalysis.complaints(result.links()).forEach(complaint -> findings.add(complaint.at(point)));
  }

  /** That a point is short of trials is no news in a run that stopped early. */
  private boolean isOnlyUnfinished(PointResult result) {
    boolean stoppedAtAFailure = summary.verdict() == Verdict.FAIL && result.limits().isEmpty();
    return (summary.state() != RunState.COMPLETE || stoppedAtAFailure)
        && result.count(Outcome.ERROR) == 0;
  }

  private void addPointsWithoutTrials() {
    summary.results().stream()
        .filter(result -> result.skipped() == null && result.trials() == 0)
        .collect(
            Collectors.groupingBy(PointResult::scenario, LinkedHashMap::new, Collectors.counting()))
        .forEach(
            (scenario, points) ->
                findings.add(
                    NotChecked.optional(
                        Formats.count(points, "point") + " of " + scenario,
                        "the run ended before their first trial")));
  }

  /** Where all the failures are at one value of an axis, that is the first thing to know. */
  private void addSoleSettings(ScenarioResults section) {
    long failures =
        section.results().stream()
            .map(PointResult::failureRate)
            .filter(Objects::nonNull)
            .mapToLong(Rate::events)
            .sum();
    List<AxisComparison> sole =
        section.comparisons().stream().filter(each -> each.worse().failures() == failures).toList();
    if (sole.isEmpty() || section.verdict() != Verdict.FAIL) {
      return;
    }
    String settings =
        sole.stream()
            .map(
                each ->
                    section
                        .scenario()
                        .label(Map.of(each.axis(), each.worse().value()), List.of(each.axis())))
            .collect(joining(" and "));
    String doubt =
        sole.stream().allMatch(AxisComparison::significant)
            ? ""
            : ", though so few trials cannot rule out chance";
    findings.add(
        Finding.failure(
            FindingKind.FAILED_TRIALS,
            section.scenario().name(),
            "failed only with " + settings + doubt));
  }

  private Findings ofSharedHunt() {
    Findings.Builder ofNodes = new Findings.Builder();
    if (summary.survey().anyNodeFailsMoreOften()) {
      ofNodes.add(Finding.warning(FindingKind.FAILED_TRIALS, "", summary.survey().sentence()));
    }
    for (NodeShare share : summary.header().shares()) {
      if (share.setback() != null) {
        ofNodes.add(
            Finding.warning(FindingKind.EARLIER_FAILURE, "", share.setback()).on(share.node()));
      }
    }
    return ofNodes.build();
  }

  private static String subjectOf(PointResult result) {
    Subject broken = PointResult.subjectThatBroke(result.limits());
    if (broken != null) {
      return broken.toString();
    }
    String gpu = result.params().get(RunHeader.GPU);
    return gpu == null || result.gpuUuid() == null ? Finding.WHOLE_NODE : Finding.gpuSubject(gpu);
  }
}
