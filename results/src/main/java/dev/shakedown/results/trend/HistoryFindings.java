package dev.shakedown.results.trend;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.finding.RecordedGpu;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.stats.ChangePoints;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;

/** Whatever keeps a node's history from passing, or should be known, besides its changes. */
final class HistoryFindings {
  /** A GPU's failure is mentioned for so many runs, even if later ones found the GPU well. */
  private static final int RUNS_REMEMBERED = 7;

  private final NodeHistory history;
  private final List<RunDigest> runs;
  private final RunDigest newest;
  private final Findings.Builder findings = new Findings.Builder();

  private HistoryFindings(NodeHistory history) {
    this.history = history;
    this.runs = history.runs;
    this.newest = runs.get(runs.size() - 1);
  }

  static Findings of(NodeHistory history, Instant now, Acknowledgements acknowledgements) {
    HistoryFindings each = new HistoryFindings(history);
    each.findings.addAll(each.newest.findings());
    each.recallGpuFailures();
    each.checkAgeAndLength(now);
    each.newest.points().forEach(each::examineNewest);
    each.checkLostFigures(acknowledgements);
    each.warnOfComingSteps();
    return each.findings.build().on(history.node);
  }

  /**
   * A failure stands until a later run has tested the same GPU, so a run of other work hides none.
   */
  private void recallGpuFailures() {
    Set<String> testedSince = new HashSet<>(partsTestedIn(newest));
    for (int i = runs.size() - 2; i >= 0; i--) {
      Set<String> failed = new HashSet<>();
      for (Finding failure : runs.get(i).conditions().failures()) {
        String when = "in the run of " + history.nameOf(i);
        if (!testedSince.contains(failure.subject())) {
          findings.add(failure.at(when + ", and not tested since").withEvidence(List.of()));
        } else if (runs.size() - i <= RUNS_REMEMBERED && !failsNow(failure)) {
          findings.add(failure.at(when).asWarning().withEvidence(List.of()));
        }
        failed.add(failure.subject());
      }
      testedSince.addAll(failed);
      testedSince.addAll(partsTestedIn(runs.get(i)));
    }
  }

  private boolean failsNow(Finding earlier) {
    return newest.conditions().failures().stream()
        .anyMatch(now -> now.kind() == earlier.kind() && now.subject().equals(earlier.subject()));
  }

  /** The GPUs that it had trials on and, if there is any, the node for their driver. */
  private static Set<String> partsTestedIn(RunDigest run) {
    Set<String> parts = new HashSet<>();
    run.points()
        .forEach(
            (pointKey, point) -> {
              String gpu = pointKey.params().get(RunHeader.GPU);
              if (gpu != null && point.ran() && !pointKey.part().equals(Finding.WHOLE_NODE)) {
                parts.add(Finding.gpuSubject(RecordedGpu.wholeIndex(gpu)));
                parts.add(Finding.WHOLE_NODE);
              }
            });
    return parts;
  }

  private void checkAgeAndLength(Instant now) {
    Duration maxAge = history.thresholds.maxAge();
    if (maxAge != null && !newest.dated()) {
      doubt("the age of the newest run", "the runs have no dates");
    } else if (maxAge != null && Duration.between(newest.started(), now).compareTo(maxAge) > 0) {
      doubt(
          "the node as it is now",
          "its newest run began "
              + history.nameOf(runs.size() - 1)
              + ", more than "
              + Durations.format(maxAge)
              + " ago");
    }
    if (history.allSeries.stream()
        .noneMatch(each -> each.values().size() > ChangePoints.MIN_LEVEL_LENGTH)) {
      doubt(
          "changes over time",
          "no figure has more than "
              + ChangePoints.MIN_LEVEL_LENGTH
              + " runs, which is too short a history");
    }
  }

  /** What no history excuses. A few failures page only if their rate has risen. */
  private void examineNewest(PointKey pointKey, PointDigest point) {
    if (!point.ran() && point.failureGroups().isEmpty() && point.verdict() != null) {
      doubt(pointKey.format(), String.join("; ", point.reasons()));
      return;
    }
    for (PointResult.LimitResult limit : point.limits()) {
      if (limit.verdict() == Verdict.FAIL) {
        findings.add(
            Finding.failure(FindingKind.BROKEN_LIMIT, pointKey.format(), limit.text())
                .about(pointKey.part(limit.subject())));
      } else if (limit.verdict() == Verdict.INCONCLUSIVE) {
        doubt(pointKey.format(), limit.text());
      }
    }
    boolean noneWorked =
        point.ran() && requireNonNull(point.rates().get(Limit.FAILURE_RATE)).value() == 1;
    for (FailureGroup each : point.failureGroups()) {
      String text =
          "in the newest run, " + each.count() + " " + each.outcome() + ": " + each.text();
      Finding failure =
          Finding.failure(FindingKind.FAILED_TRIALS, pointKey.format(), text)
              .about(pointKey.part());
      // An imported log is one run of its tool, so a failure in it is not one trial of many.
      if (each.outcome() == Outcome.WRONG || newest.imported()) {
        findings.add(failure);
      } else if (each.outcome() == Outcome.ERROR || noneWorked) {
        doubt(pointKey.format(), text);
      } else {
        findings.add(failure.asWarning());
      }
    }
  }

  /** A figure that the newest run's suite once had is missed until that is acknowledged. */
  private void checkLostFigures(Acknowledgements acknowledgements) {
    List<Series> lost =
        history.allSeries.stream()
            .filter(each -> each.lastRun() < runs.size() - 1 && !neverWorked(each))
            .filter(each -> runs.get(each.lastRun()).suite().equals(newest.suite()))
            .filter(
                each ->
                    !acknowledgements.cover(
                        history.namesOf(List.of(each.lastRun() + 1)),
                        history.node,
                        each,
                        OptionalDouble.empty()))
            .toList();
    if (!lost.isEmpty()) {
      List<String> names =
          lost.stream()
              .map(each -> each.pointKey().format() + " " + each.measure().name())
              .toList();
      Series first = lost.get(0);
      doubt(
          Formats.firstFew(names, 3, "; "),
          "the newest run lacks it; if that is meant, acknowledge it like: "
              + Acknowledgements.lineFor(history.nameOf(first.lastRun() + 1), history.node, first));
    }
  }

  /** Such as the point that a log makes which died before its first row. */
  private static boolean neverWorked(Series series) {
    return Limit.isRate(series.measure().name())
        && series.values().stream().allMatch(rate -> rate == 1);
  }

  private void warnOfComingSteps() {
    for (Series each : history.allSeries) {
      if (each.possibleRegression() && each.lastRun() == runs.size() - 1) {
        String text =
            each.measure().name()
                + " was past the margin in several of its last runs, and is a step once "
                + ChangePoints.MIN_LEVEL_LENGTH
                + " in a row are";
        findings.add(
            Finding.warning(FindingKind.REGRESSION, each.pointKey().format(), text)
                .about(each.pointKey().part(each.measure().key().subject())));
      }
    }
  }

  private void doubt(String what, String why) {
    findings.add(NotChecked.required(what, why));
  }
}
