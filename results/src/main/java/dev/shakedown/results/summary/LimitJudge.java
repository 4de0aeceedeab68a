package dev.shakedown.results.summary;

import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.RequiredTrials;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.StringJoiner;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Holds a point's figures to one limit. A figure that is missing never passes. */
public final class LimitJudge {
  private LimitJudge() {}

  /** {@code whole} is whether the point has had all its planned trials. */
  static PointResult.LimitResult judge(Limit limit, PointAccumulator accumulator, boolean whole) {
    if (limit.boundsRate()) {
      return judgeRate(
          limit,
          limit.metric().equals(Limit.HANG_RATE)
              ? accumulator.hangRate()
              : accumulator.failureRate(),
          whole);
    }
    return excusing(judgeMeasured(limit, accumulator), accumulator.flags());
  }

  /** A figure that another's process may have spoiled fails nothing. */
  public static PointResult.LimitResult excusing(
      PointResult.LimitResult result, List<ResultWarning> flags) {
    return ResultWarning.showCrowding(flags) && result.verdict() == Verdict.FAIL
        ? new PointResult.LimitResult(
            result.metric(),
            result.min(),
            result.max(),
            result.value(),
            Verdict.INCONCLUSIVE,
            null,
            result.text() + ", but a foreign process shared the GPU")
        : result;
  }

  private static PointResult.LimitResult judgeMeasured(Limit limit, PointAccumulator accumulator) {
    PointResult.MetricResult metric = accumulator.metrics().get(limit.metric());
    if (metric != null) {
      return judgeFigure(limit, metric.estimate().value(), metric.unit());
    }
    for (Map.Entry<String, LatencyResult> latency : accumulator.latencies().entrySet()) {
      for (Statistic statistic : Statistic.values()) {
        if (limit.metric().equals(latency.getKey() + "." + statistic.key())) {
          return judgeLatency(limit, statistic, latency.getValue().histogram());
        }
      }
    }
    return unmeasured(limit);
  }

  private static PointResult.LimitResult judgeLatency(
      Limit limit, Statistic statistic, Histogram histogram) {
    Double value = statistic.of(histogram);
    if (value == null) {
      return result(
          limit,
          null,
          Verdict.INCONCLUSIVE,
          "needs "
              + Formats.count(statistic.fewestSamples(), "sample")
              + " and has "
              + histogram.getTotalCount()
              + "; run more trials");
    }
    return judgeFigure(limit, value, Formats.NANOS);
  }

  public static PointResult.LimitResult judgeFigure(Limit limit, double value, String unit) {
    String is = "is " + Formats.figure(value, unit);
    if (limit.max() != null && value > limit.max()) {
      return result(
          limit,
          value,
          Verdict.FAIL,
          is + ", above its limit of " + Formats.round(limit.max(), unit));
    }
    if (limit.min() != null && value < limit.min()) {
      return result(
          limit,
          value,
          Verdict.FAIL,
          is + ", below its limit of " + Formats.round(limit.min(), unit));
    }
    StringJoiner bounds = new StringJoiner(" and ", is + ", within its limit of ", "");
    if (limit.min() != null) {
      bounds.add("at least " + Formats.round(limit.min(), unit));
    }
    if (limit.max() != null) {
      bounds.add("at most " + Formats.round(limit.max(), unit));
    }
    return result(limit, value, Verdict.PASS, bounds.toString());
  }

  /** A few clean trials prove little, and one unlucky hang no more, so the exact bounds decide. */
  public static PointResult.LimitResult judgeRate(Limit limit, @Nullable Rate rate, boolean whole) {
    if (rate == null || limit.max() == null) {
      return unmeasured(limit);
    }
    double max = limit.max();
    String seen = "is " + rate.events() + " in " + rate.trials();
    String allowed = "its limit of " + Formats.round(max, Metric.SHARE);
    String bound = Formats.figure(rate.upperBound(), Metric.SHARE);
    if (max == 0 ? rate.events() == 0 : rate.upperBound() <= max) {
      // Whoever stops as soon as the bound looks good is wrong far more often than one time in 20.
      return whole
          ? result(
              limit,
              rate.value(),
              Verdict.PASS,
              seen + ", so below " + bound + " with 95% confidence, and within " + allowed)
          : result(
              limit,
              rate.value(),
              Verdict.INCONCLUSIVE,
              seen + " so far, which counts only at the planned number of trials");
    }
    boolean above = rate.lowerBound() > max;
    String text =
        seen
            + (above
                ? ", above " + allowed
                : ", so it could be as high as " + bound + ", against " + allowed);
    OptionalLong needed = RequiredTrials.trialsFor(max, rate.events());
    Long more = needed.isPresent() ? needed.getAsLong() - rate.trials() : null;
    String cost =
        more == null
            ? ""
            : "; that needs "
                + more
                + " more trials without a failure, "
                + needed.getAsLong()
                + " in all";
    return new PointResult.LimitResult(
        limit.metric(),
        null,
        max,
        rate.value(),
        above ? Verdict.FAIL : Verdict.INCONCLUSIVE,
        more,
        limit.metric() + " " + text + cost);
  }

  public static PointResult.LimitResult unmeasured(Limit limit) {
    return result(limit, null, Verdict.INCONCLUSIVE, "has a limit, but was not measured");
  }

  private static PointResult.LimitResult result(
      Limit limit, @Nullable Double value, Verdict verdict, String text) {
    return new PointResult.LimitResult(
        limit.metric(),
        limit.min(),
        limit.max(),
        value,
        verdict,
        null,
        limit.metric() + " " + text);
  }
}
