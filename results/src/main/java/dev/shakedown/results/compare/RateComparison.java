package dev.shakedown.results.compare;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.RequiredTrials;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Compares a failure rate or a hang rate, over all the trials of each side.
 *
 * @param gating whether it must be shown to be safe; any rate fails the comparison by regressing
 * @param next null if NEW ran no trial
 */
record RateComparison(
    PointKey pointKey,
    String name,
    Rate base,
    @Nullable Rate next,
    boolean gating,
    double margin,
    List<FailureGroup> failureGroups)
    implements ComparisonRow.Draft {
  private static final long MAX_NEEDED = 1_000_000;

  /** One with no failure in NEW is no test, and so takes no share of the error rate. */
  @Override
  public boolean canFail() {
    return next != null && next.events() > 0;
  }

  @Override
  public double pValueWorse() {
    return next == null || next.events() == 0 ? 1 : next.pAbove(base);
  }

  @Override
  public double pValueBetter() {
    return next == null || base.events() == 0 ? 1 : base.pAbove(next);
  }

  @Override
  public ComparisonRow judge(boolean worse, boolean better) {
    if (next == null) {
      return row(ComparisonRow.Judgement.INCONCLUSIVE, null, "NEW lacks it");
    }
    String counts =
        base.events() + " in " + base.trials() + ", then " + next.events() + " in " + next.trials();
    if (worse) {
      return row(
          ComparisonRow.Judgement.REGRESSED,
          null,
          counts
              + ": "
              + Formats.firstFew(
                  failureGroups.stream().map(each -> each.outcome() + ": " + each.text()).toList(),
                  2,
                  "; "));
    }
    if (!better && base.value() + margin >= 1) {
      return row(
          ComparisonRow.Judgement.INCONCLUSIVE,
          null,
          counts + "; BASE fails too often to show a rise");
    }
    if (better || next.riseBound(base) < margin) {
      return row(
          better ? ComparisonRow.Judgement.IMPROVED : ComparisonRow.Judgement.SAFE, null, counts);
    }
    Long needed = needed(next);
    return row(
        ComparisonRow.Judgement.INCONCLUSIVE,
        needed,
        counts
            + (needed == null
                ? ""
                : "; needs about " + Formats.count(needed, "trial") + " a side"));
  }

  /** If both rates stayed as they are. */
  private @Nullable Long needed(Rate now) {
    if (now.events() == 0 && base.events() == 0) {
      OptionalLong clean = RequiredTrials.trialsFor(margin, 0);
      return clean.isPresent() ? clean.getAsLong() : null;
    }
    for (long trials = now.trials() + 1; trials <= MAX_NEEDED; trials += 1 + trials / 5) {
      Rate before = requireNonNull(Rate.of(Math.round(base.value() * (double) trials), trials));
      Rate after = requireNonNull(Rate.of(Math.round(now.value() * (double) trials), trials));
      if (after.riseBound(before) < margin || after.pAbove(before) < 0.001) {
        return trials;
      }
    }
    return null;
  }

  private ComparisonRow row(ComparisonRow.Judgement verdict, @Nullable Long needed, String note) {
    return new ComparisonRow(
        pointKey.scenario(),
        pointKey.params(),
        name,
        null,
        verdict,
        gating || verdict == ComparisonRow.Judgement.REGRESSED,
        Metric.SHARE,
        1,
        base.value(),
        next == null ? null : next.value(),
        next == null || base.events() == 0 ? null : next.value() / base.value(),
        null,
        null,
        null,
        null,
        false,
        next == null ? null : next.riseBound(base),
        needed,
        note);
  }
}
