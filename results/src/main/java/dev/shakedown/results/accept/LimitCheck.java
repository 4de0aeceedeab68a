package dev.shakedown.results.accept;

import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.summary.LimitJudge;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/** Holds one node to the verdicts of its own runs, and to the fleet's limits. */
final class LimitCheck {
  private final List<Limit> limits;
  private final PointLabels labels;

  LimitCheck(List<Limit> limits, PointLabels labels) {
    this.limits = limits;
    this.labels = labels;
  }

  void judge(NodeAssessment node) {
    Set<Limit> met = Collections.newSetFromMap(new IdentityHashMap<>());
    node.points.forEach(
        (pointKey, point) -> {
          List<Limit> applying =
              limits.stream()
                  .filter(
                      limit ->
                          limit.scenario().equals(pointKey.scenario())
                              && limit.appliesTo(pointKey.params()))
                  .toList();
          met.addAll(applying);
          judgeOwn(node, pointKey, point, applying);
          for (Limit limit : applying) {
            for (PointResult.LimitResult result : judge(limit, point)) {
              node.record(
                  new MatrixColumn(pointKey, result.metric()),
                  result.verdict(),
                  Double.NaN,
                  () ->
                      Finding.failure(FindingKind.BROKEN_LIMIT, labels.of(pointKey), result.text())
                          .about(pointKey.part(result.subject())));
            }
          }
        });
    List<String> unmet =
        limits.stream()
            .filter(limit -> !met.contains(limit) && !node.points.isEmpty())
            .map(limit -> limit.scenario() + " " + limit.metric())
            .distinct()
            .toList();
    if (!unmet.isEmpty()) {
      node.markInconclusive(
          "the limit on " + Formats.firstFew(unmet, 3, "; "), "the node has no result for it");
    }
  }

  /** Returns one result for each subject that has the limit's metric, and at least one. */
  private static List<PointResult.LimitResult> judge(Limit limit, PointDigest point) {
    if (limit.boundsRate()) {
      return List.of(
          LimitJudge.judgeRate(limit, point.rates().get(limit.metric()), point.runComplete()));
    }
    List<PointResult.LimitResult> results = new ArrayList<>();
    point
        .values()
        .forEach(
            (measure, value) -> {
              if (measure.key().name().equals(limit.metric())) {
                PointResult.LimitResult result =
                    LimitJudge.judgeValue(limit, measure.key().subject(), value, measure.unit());
                results.add(LimitJudge.excusing(result, point.warnings()));
              }
            });
    return results.isEmpty() ? List.of(LimitJudge.unmeasured(limit)) : results;
  }

  /**
   * A limit on a rate, the fleet's as much as the suite's, takes the place of the rule that any
   * failure fails.
   */
  private void judgeOwn(
      NodeAssessment node, PointKey pointKey, PointDigest point, List<Limit> applying) {
    point
        .limits()
        .forEach(
            own ->
                node.cells.put(
                    new MatrixColumn(pointKey, own.metric()),
                    new NodeAssessment.Cell(own.verdict(), Double.NaN)));
    boolean excused =
        !point.failureGroups().isEmpty()
            && point.limits().stream().allMatch(own -> own.verdict() == Verdict.PASS)
            && point.failureGroups().stream()
                .allMatch(
                    each ->
                        each.outcome() != Outcome.ERROR
                            && applying.stream().anyMatch(limit -> limit.covers(each.outcome())));
    Verdict verdict = point.verdict();

    if (verdict != null && !excused && (verdict != Verdict.PASS || point.stressTest())) {
      node.record(
          new MatrixColumn(pointKey, Limit.FAILURE_RATE),
          verdict,
          Double.NaN,
          () ->
              Finding.failure(
                      PointResult.kindOfFailure(point.limits()),
                      labels.of(pointKey),
                      String.join("; ", point.reasons()))
                  .about(pointKey.part(PointResult.subjectThatBroke(point.limits()))));
    }
  }
}
