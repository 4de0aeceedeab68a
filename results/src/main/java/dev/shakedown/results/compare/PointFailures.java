package dev.shakedown.results.compare;

import dev.shakedown.results.digest.HostEffect;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Judges the failed trials and the limits of one point, which no row of the table does. */
final class PointFailures {
  private final PointKey pointKey;
  private final ComparisonSide before;
  private final ComparisonSide after;
  private final Findings.Builder findings = new Findings.Builder();

  private PointFailures(PointKey pointKey, ComparisonSide before, ComparisonSide after) {
    this.pointKey = pointKey;
    this.before = before;
    this.after = after;
  }

  /** The host's effect is null where both sides come from the same runs. */
  static Findings of(
      PointKey pointKey, ComparisonSide before, ComparisonSide after, @Nullable HostEffect host) {
    PointFailures faults = new PointFailures(pointKey, before, after);
    faults.addFailures();
    faults.addLimits(host);
    return faults.findings.build();
  }

  private void addFailures() {
    List<FailureGroup> unknown = after.failuresNotIn(before);
    // An imported log is one trial, which no test of rates could ever tell from chance.
    for (FailureGroup signature : after.importedFailures()) {
      addFailure(Verdict.FAIL, "in the log of NEW, " + format(signature));
    }
    for (FailureGroup signature : before.importedFailures()) {
      addFailure(Verdict.INCONCLUSIVE, "in the log of BASE, " + format(signature));
    }
    if (!after.importedFailures().isEmpty()) {
      return;
    }
    for (FailureGroup signature : after.failures()) {
      String trials = Formats.count(signature.count(), "trial") + ", " + format(signature);
      if (unknown.contains(signature)) {
        addFailure(weightOfNew(signature), "new in " + trials);
      } else if (signature.outcome() != Outcome.WRONG && !after.everyTrialFailed()) {
        addFailure(Verdict.PASS, "as in BASE, NEW has " + trials);
      }
    }
    if (after.wrongShare() > 0
        && unknown.stream().noneMatch(each -> each.outcome() == Outcome.WRONG)) {
      addFailure(
          after.wrongShare() > before.wrongShare() ? Verdict.FAIL : Verdict.INCONCLUSIVE,
          "both sides give wrong answers: in "
              + Formats.value(before.wrongShare(), Metric.SHARE)
              + " of the trials, and then in "
              + Formats.value(after.wrongShare(), Metric.SHARE));
    }
  }

  /** Where BASE ran, the row of the failure rate decides. */
  private Verdict weightOfNew(FailureGroup signature) {
    if (signature.outcome() == Outcome.WRONG) {
      return Verdict.FAIL;
    }
    return before.ran() ? Verdict.PASS : Verdict.INCONCLUSIVE;
  }

  private void addLimits(@Nullable HostEffect host) {
    for (PointResult.LimitResult limit : after.limits()) {
      if (limit.verdict() == Verdict.PASS) {
        continue;
      }
      String text = "in NEW, " + limit.text();
      if (limit.verdict() == Verdict.INCONCLUSIVE) {
        add(Verdict.INCONCLUSIVE, FindingKind.BROKEN_LIMIT, limit.subject(), text);
      } else if (baseBroke(limit)) {
        add(
            Verdict.PASS,
            FindingKind.BROKEN_LIMIT,
            limit.subject(),
            text + ", and BASE broke that limit too");
      } else if (host != null && couldExplain(host, limit)) {
        add(
            Verdict.INCONCLUSIVE,
            FindingKind.BROKEN_LIMIT,
            limit.subject(),
            text + ", but the host's load moved");
      } else {
        add(Verdict.FAIL, FindingKind.BROKEN_LIMIT, limit.subject(), text);
      }
    }
  }

  /** Whether the figure would have met its limit, had the host done its worst. */
  private boolean couldExplain(HostEffect host, PointResult.LimitResult limit) {
    Double value = limit.value();
    for (Measure measure : after.measures()) {
      if (value != null && measure.name().equals(limit.metric())) {
        double best =
            value
                * Math.exp(
                    -measure.worseSign() * host.allowanceFor(pointKey, measure, value).worse());
        Double bound = measure.worseSign() > 0 ? limit.max() : limit.min();
        return bound != null
            && measure.worsening(bound, value) > 0
            && measure.worsening(bound, best) <= 0;
      }
    }
    return false;
  }

  private boolean baseBroke(PointResult.LimitResult limit) {
    return before.limits().stream()
        .anyMatch(each -> each.verdict() == Verdict.FAIL && each.metric().equals(limit.metric()));
  }

  private static String format(FailureGroup signature) {
    return signature.outcome() + ": " + signature.text();
  }

  private void addFailure(Verdict weight, String text) {
    add(weight, FindingKind.FAILED_TRIALS, null, text);
  }

  /** What passes is still worth a warning. */
  private void add(Verdict weight, FindingKind kind, @Nullable Subject subject, String text) {
    Finding failure = Finding.failure(kind, pointKey.format(), text).about(pointKey.part(subject));
    switch (weight) {
      case FAIL -> findings.add(failure);
      case INCONCLUSIVE -> findings.add(NotChecked.required(pointKey.format(), text));
      case PASS -> findings.add(failure.asWarning());
    }
  }
}
