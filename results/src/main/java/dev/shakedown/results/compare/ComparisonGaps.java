package dev.shakedown.results.compare;

import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Lists what could not be compared at one point, because a side lacks it or it never worked. */
final class ComparisonGaps {
  private static final int MAX_NAMED = 5;
  private static final List<Statistic> TAILS =
      List.of(Statistic.P90, Statistic.P99, Statistic.P999);

  private final PointKey pointKey;
  private final ComparisonSide before;
  private final ComparisonSide after;
  private final Findings.Builder findings = new Findings.Builder();

  private ComparisonGaps(PointKey pointKey, ComparisonSide before, ComparisonSide after) {
    this.pointKey = pointKey;
    this.before = before;
    this.after = after;
  }

  /** A skipped point that no run requires is among the runs' own conditions, and not repeated. */
  static Findings of(
      PointKey pointKey, ComparisonSide before, ComparisonSide after, boolean withTails) {
    ComparisonGaps coverage = new ComparisonGaps(pointKey, before, after);
    coverage.addUnfinished("BASE", before);
    coverage.addUnfinished("NEW", after);
    if (!pointKey.isCalibration()) {
      coverage.addWhatIsMissing(withTails);
    }
    return coverage.findings.build();
  }

  /** Whether the rows of this point need no line of their own, since one here speaks for all. */
  static boolean explainsEveryRow(ComparisonSide before, ComparisonSide after) {
    return !after.ran() || (before.everyTrialFailed() && after.everyTrialFailed());
  }

  private void addUnfinished(String name, ComparisonSide side) {
    if (side.results()
        .flatMap(run -> run.failureGroups().stream())
        .anyMatch(signature -> signature.outcome() == Outcome.ERROR)) {
      require("some trials of " + name + " ended in Shakedown's own error");
    }
    side.results()
        .filter(run -> !run.ran() && run.verdict() != null)
        .forEach(run -> require("in " + name + ": " + String.join("; ", run.reasons())));
  }

  private void addWhatIsMissing(boolean withTails) {
    if (!before.ran()) {
      if (after.ran()) {
        list("only NEW ran it, so there is nothing to compare it with");
      }
      return;
    }
    if (!after.ran()) {
      require("NEW lacks this result");
      return;
    }
    addMissingNodes();
    if (before.everyTrialFailed() || after.everyTrialFailed()) {
      addTotalFailure();
    } else {
      addMissingFigures(withTails);
    }
  }

  /** Nodes are paired if the sides share any, and then each of BASE's must come back. */
  private void addMissingNodes() {
    Set<String> earlier = before.byNode().keySet();
    if (earlier.size() == 1 || earlier.stream().noneMatch(after.byNode()::containsKey)) {
      return;
    }
    List<String> absent = nodesLacking(after, before);
    if (!absent.isEmpty()) {
      require("NEW lacks this result on " + Formats.firstFew(absent, MAX_NAMED, ", "));
    }
    List<String> added = nodesLacking(before, after);
    if (!added.isEmpty()) {
      list("BASE lacks this result on " + Formats.firstFew(added, MAX_NAMED, ", "));
    }
  }

  private static List<String> nodesLacking(ComparisonSide side, ComparisonSide other) {
    return other.byNode().keySet().stream()
        .filter(node -> !side.requiredMetricsOn(node).containsAll(other.requiredMetricsOn(node)))
        .toList();
  }

  private void addTotalFailure() {
    String cause = (after.everyTrialFailed() ? after : before).commonestFailure();
    if (before.everyTrialFailed() && after.everyTrialFailed()) {
      require(
          "every trial failed on both sides (" + cause + "); make it work, then run both again");
    } else if (after.everyTrialFailed()) {
      require("every trial of NEW failed (" + cause + "), so its speed is unknown");
    } else {
      String why = "every trial of BASE failed (" + cause + "), so there is no speed to compare";
      // A hunt before and after a fix is answered by its failure rate. A benchmark is not.
      if (before.isStressTest()) {
        list(why);
      } else {
        require(why);
      }
    }
  }

  private void addMissingFigures(boolean withTails) {
    List<String> inBase = before.measures().stream().map(Measure::name).toList();
    List<String> inNew = after.measures().stream().map(Measure::name).toList();
    List<String> onlyNew =
        after.measures().stream()
            .filter(
                measure -> measure.decidesVerdict(withTails) && !inBase.contains(measure.name()))
            .map(Measure::name)
            .toList();
    if (!onlyNew.isEmpty()) {
      list("only NEW measured " + Formats.firstFew(onlyNew, MAX_NAMED, ", "));
    }
    List<String> neither = new ArrayList<>();
    before.results().map(PointDigest::missingMetrics).forEach(neither::addAll);
    if (withTails) {
      before
          .results()
          .flatMap(run -> run.histograms().keySet().stream())
          .forEach(latency -> TAILS.forEach(tail -> neither.add(latency + "." + tail.key())));
    }
    neither.removeAll(inBase);
    neither.removeAll(inNew);
    if (!neither.isEmpty()) {
      String names = Formats.firstFew(neither.stream().distinct().toList(), MAX_NAMED, ", ");
      String why = "neither side has a value for " + names;
      if (before.isStressTest()
          || before.measures().stream().anyMatch(measure -> measure.decidesVerdict(withTails))) {
        list(why);
      } else {
        require(why);
      }
    }
  }

  private void require(String why) {
    findings.add(NotChecked.required(pointKey.format(), why));
  }

  private void list(String why) {
    findings.add(NotChecked.optional(pointKey.format(), why));
  }
}
