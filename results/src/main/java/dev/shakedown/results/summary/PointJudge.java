package dev.shakedown.results.summary;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives one point its verdict, and the reasons if that is not a pass. */
final class PointJudge {
  private final List<String> reasons = new ArrayList<>();
  private Verdict verdict = Verdict.PASS;

  private PointJudge() {}

  static PointResult judge(
      RunHeader header,
      Point point,
      PointAccumulator accumulator,
      boolean ranItsTime,
      @Nullable Double shareOfPeak) {
    Plan plan = header.plan();
    PointJudge judge = new PointJudge();
    List<PointResult.LimitResult> limits = List.of();
    if (point.skipped() == null) {
      limits = judge.weigh(plan, point, accumulator, ranItsTime);
    } else {
      limits = judge.weighSkip(plan, point);
    }
    boolean judged = point.skipped() == null || !judge.reasons.isEmpty();
    return new PointResult(
        point.scenario(),
        point.params(),
        header.gpuOf(point).map(gpu -> header.gpuFact(gpu, "uuid")).orElse(null),
        point.skipped(),
        judged ? judge.verdict : null,
        judge.reasons,
        accumulator.count(outcome -> true),
        accumulator.outcomes(),
        accumulator.hangRate(),
        accumulator.failureRate(),
        accumulator.signatures(),
        accumulator.metrics(),
        accumulator.subjects(),
        shareOfPeak,
        accumulator.latencies(),
        accumulator.recovery(),
        limits,
        accumulator.flags(),
        accumulator.links(),
        accumulator.ports(),
        accumulator.durationNs(),
        accumulator.cpuNs());
  }

  /** How many more trials the point needs before the run is whole. */
  static long missingTrials(Plan plan, Point point, PointAccumulator accumulator) {
    long wanted = plan.durationNs() == null ? point.trials() : 1;
    return point.skipped() == null ? Math.max(0, wanted - accumulator.count(outcome -> true)) : 0;
  }

  private List<PointResult.LimitResult> weigh(
      Plan plan, Point point, PointAccumulator accumulator, boolean ranItsTime) {
    boolean whole =
        missingTrials(plan, point, accumulator) == 0 && (ranItsTime || plan.durationNs() == null);
    List<Limit> limits = plan.limits().stream().filter(limit -> limit.appliesTo(point)).toList();
    long trials = accumulator.count(outcome -> true);
    for (FailureGroup signature : accumulator.signatures()) {
      String share =
          trials == 1 ? "the trial" : signature.count() + " of " + Formats.count(trials, "trial");
      if (signature.outcome() == Outcome.ERROR) {
        object(
            Verdict.INCONCLUSIVE, share + " ended in Shakedown's own error: " + signature.detail());
      } else if (limits.stream().noneMatch(limit -> limit.covers(signature.outcome()))) {
        object(
            Verdict.FAIL,
            share
                + " "
                + phrase(signature.outcome())
                + ": "
                + (signature.count() == 1 ? signature.detail() : signature.text()));
      }
    }
    List<PointResult.LimitResult> results =
        limits.stream()
            .flatMap(limit -> LimitJudge.judge(limit, accumulator, whole).stream())
            .toList();
    results.stream()
        .filter(result -> result.verdict() != Verdict.PASS)
        .forEach(result -> object(result.verdict(), result.text()));
    if (missingTrials(plan, point, accumulator) > 0 && verdict != Verdict.FAIL) {
      object(
          Verdict.INCONCLUSIVE,
          trials == 0
              ? "no trial ran"
              : "only " + trials + " of " + point.trials() + " trials ran");
    }
    return results;
  }

  /** A limit makes a point required, since a figure that was never measured cannot meet it. */
  private List<PointResult.LimitResult> weighSkip(Plan plan, Point point) {
    List<Limit> limits = plan.limits().stream().filter(limit -> limit.appliesTo(point)).toList();
    if (point.required()) {
      object(Verdict.INCONCLUSIVE, "is required, but cannot run here: " + point.skipped());
    } else if (!limits.isEmpty()) {
      String metrics = limits.stream().map(Limit::metric).distinct().collect(joining(" and "));
      object(
          Verdict.INCONCLUSIVE,
          "has a limit on " + metrics + ", but cannot run here: " + point.skipped());
    }
    return limits.stream().map(LimitJudge::unmeasured).toList();
  }

  private void object(Verdict weight, String reason) {
    verdict = verdict.and(weight);
    reasons.add(reason);
  }

  private static String phrase(Outcome outcome) {
    return switch (outcome) {
      case WRONG -> "went wrong";
      case EXHAUSTED -> "exhausted a resource";
      case SLOW -> "ran out of time";
      case LEAKED -> "leaked";
      default -> outcome.toString();
    };
  }
}
