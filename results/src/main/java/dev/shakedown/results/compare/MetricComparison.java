package dev.shakedown.results.compare;

import dev.shakedown.results.digest.HostEffect;
import dev.shakedown.results.digest.HostEffect.Allowance;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.TrialValues;
import dev.shakedown.results.stats.Difference;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Compares a metric or a percentile, and allows for what the host could explain. */
final class MetricComparison implements ComparisonRow.Draft {
  private static final long MAX_NEEDED = 100_000;

  /** Margins by which one node must be worse to keep the mean of many from passing. */
  private static final double STRAGGLING = 4;

  /** A tool's own error may not show how its runs differ, so only so wide a gap counts. */
  private static final double GROSS = 0.2;

  private final PointKey pointKey;
  private final Measure measure;
  private final boolean gating;
  private final double margin;
  private final @Nullable ComparedMeans contrast;
  private final @Nullable Double baseValue;
  private final @Nullable Double nextValue;
  private final Allowance host;
  private final double baseError;
  private final double nextError;

  /** The host's effect is null where both sides come from the same runs. */
  MetricComparison(
      PointKey pointKey,
      Measure measure,
      ComparisonSide base,
      ComparisonSide next,
      Margins margins,
      @Nullable HostEffect effect) {
    this.pointKey = pointKey;
    this.measure = measure;
    this.gating = measure.decidesVerdict(margins.tails());
    this.margin = margins.metrics();
    this.baseError = base.reportedError();
    this.nextError = next.reportedError();
    Map<String, List<TrialValues>> before = base.trialValues(measure);
    Map<String, List<TrialValues>> after = next.trialValues(measure);
    if (before.isEmpty() || after.isEmpty()) {
      contrast = null;
      baseValue = before.isEmpty() ? null : ComparedMeans.figureOf(before);
      nextValue = after.isEmpty() ? null : ComparedMeans.figureOf(after);
      host = Allowance.NONE;
    } else {
      contrast = ComparedMeans.of(before, after);
      baseValue = contrast.base();
      nextValue = contrast.next();
      host =
          effect == null
              ? Allowance.NONE
              : effect.allowanceFor(pointKey, measure, Math.min(baseValue, nextValue));
    }
  }

  @Override
  public boolean canFail() {
    return gating;
  }

  @Override
  public double pValueWorse() {
    return contrast == null ? 1 : pBeyond(contrast, regressedFrom(contrast));
  }

  @Override
  public double pValueBetter() {
    return contrast == null ? 1 : pBeyond(contrast, improvedFrom(contrast));
  }

  @Override
  public ComparisonRow judge(boolean worse, boolean better) {
    if (contrast == null) {
      return undecided(null, nextValue == null ? "NEW lacks it" : "too few samples");
    }
    Difference difference = contrast.difference();
    if (!difference.hasInterval()) {
      if (isFarBeyondReportedErrors(contrast)) {
        return row(
            ComparisonRow.Judgement.REGRESSED, null, "far beyond the errors that JMH gave", false);
      }
      return undecided(2L, "one trial gives no interval");
    }
    double worsening = measure.worseSign() * difference.value();
    double half = difference.halfWidth();
    double regressedFrom = regressedFrom(contrast);
    double safeUpTo = worseBy(contrast, margin) + hostsPart(contrast, -host.better());
    if (worsening - half > regressedFrom && worse) {
      return row(ComparisonRow.Judgement.REGRESSED, null, "", false);
    }
    if (worsening + half < safeUpTo) {
      List<String> stragglers = stragglers(contrast);
      if (!stragglers.isEmpty()) {
        String nodes = Formats.firstFew(stragglers, 5, ", ");
        return undecided(null, "safe on average, but far worse on " + nodes);
      }
      boolean improved = better && worsening + half < improvedFrom(contrast);
      return row(
          improved ? ComparisonRow.Judgement.IMPROVED : ComparisonRow.Judgement.SAFE,
          null,
          "",
          false);
    }
    boolean noTrialsWouldDecide = safeUpTo < worsening && worsening < regressedFrom;
    if (noTrialsWouldDecide) {
      return row(ComparisonRow.Judgement.INCONCLUSIVE, null, "the host's load moved", true);
    }
    double bound = worsening > safeUpTo ? regressedFrom : safeUpTo;
    return needingMore(contrast, bound, worsening - half > regressedFrom);
  }

  /** It is false if either side has no such error, or one as large as its figure. */
  private boolean isFarBeyondReportedErrors(ComparedMeans sides) {
    double worstBase = sides.base() * (1 + measure.worseSign() * baseError);
    double bestNext = sides.next() * (1 - measure.worseSign() * nextError);
    return Math.max(baseError, nextError) < 1
        && measure.worsening(worstBase, bestNext) > Math.max(GROSS, margin);
  }

  private ComparisonRow needingMore(ComparedMeans sides, double bound, boolean looksRegressed) {
    double growth = sides.difference().sampleGrowthToDecide(measure.worseSign() * bound);
    double needed = Math.max((double) sides.size() + 2, Math.ceil((double) sides.size() * growth));
    if (needed > MAX_NEEDED || Double.isNaN(needed)) {
      return undecided(null, "too near the margin to decide");
    }
    String count = Formats.count((long) needed, sides.unit().name().toLowerCase(Locale.ROOT));
    String chance = looksRegressed ? "could be chance among so many rows; " : "";
    return undecided((long) needed, chance + "needs about " + count + " a side");
  }

  /** This bound and those below are differences, signed so that more is worse. */
  private double regressedFrom(ComparedMeans sides) {
    return worseBy(sides, margin) + hostsPart(sides, host.worse());
  }

  private double improvedFrom(ComparedMeans sides) {
    return worseBy(sides, -margin) + hostsPart(sides, -host.better());
  }

  private double hostsPart(ComparedMeans sides, double logWorse) {
    return measure.worseSign() * sides.offsetOf(Math.expm1(measure.worseSign() * logWorse));
  }

  private double worseBy(ComparedMeans sides, double share) {
    return measure.worseSign() * sides.offsetOf(measure.worseSign() * share);
  }

  private double pBeyond(ComparedMeans sides, double bound) {
    return sides.difference().pValueBeyond(measure.worseSign() * bound);
  }

  private List<String> stragglers(ComparedMeans sides) {
    double farWorse = STRAGGLING * worseBy(sides, margin);
    return sides.byNode().entrySet().stream()
        .filter(node -> measure.worseSign() * node.getValue() > farWorse)
        .map(Map.Entry::getKey)
        .toList();
  }

  private ComparisonRow undecided(@Nullable Long needed, String note) {
    return row(ComparisonRow.Judgement.INCONCLUSIVE, needed, note, false);
  }

  private ComparisonRow row(
      ComparisonRow.Judgement verdict, @Nullable Long needed, String note, boolean forTheHost) {
    ComparisonRow.Change ratio = null;
    ComparisonRow.Change difference = null;
    if (contrast != null && contrast.base() > 0) {
      ratio = contrast.ratio();
    } else if (contrast != null) {
      difference = contrast.plainDifference();
    }
    double whenWorse = Math.exp(measure.worseSign() * host.worse());
    double whenBetter = Math.exp(-measure.worseSign() * host.better());
    return new ComparisonRow(
        pointKey.scenario(),
        pointKey.params(),
        measure.name(),
        measure.key().subject(),
        verdict,
        gating,
        measure.unit(),
        measure.worseSign(),
        baseValue,
        nextValue,
        ratio == null ? null : ratio.value(),
        ratio == null ? null : ratio.low(),
        ratio == null ? null : ratio.high(),
        difference,
        new ComparisonRow.HostRange(
            Math.min(whenWorse, whenBetter), Math.max(whenWorse, whenBetter)),
        forTheHost,
        null,
        needed,
        note);
  }
}
