package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.stats.Estimate;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.LatencyResult;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.text.Formats;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Something that a chart can show for each result, with an interval.
 *
 * @param caption one sentence that says what the dots and bars are
 * @param estimate returns null for a result that lacks it
 */
record Quantity(
    String name,
    String title,
    String unit,
    String caption,
    Function<PointResult, @Nullable Estimate> estimate) {
  /** An axis of counts reaches at least this far, so that its ticks are whole numbers. */
  static final double MIN_COUNT_AXIS = 5;

  private static final String OVER_TRIALS = "The mean over trials, with its 95% interval.";

  static Quantity of(Metric metric) {
    return new Quantity(
        metric.name(),
        metric.title(),
        metric.unit(),
        OVER_TRIALS
            + " "
            + (metric.better() == Metric.Better.HIGHER ? "Higher" : "Lower")
            + " is better.",
        result -> {
          PointResult.MetricResult found = result.metrics().get(metric.name());
          return found == null ? null : found.estimate();
        });
  }

  static Quantity of(Latency latency) {
    return new Quantity(
        latency.name(),
        "mean " + latency.title(),
        Formats.NANOS,
        OVER_TRIALS + " Lower is better.",
        result -> {
          LatencyResult found = result.latencies().get(latency.name());
          return found == null ? null : found.trialMean();
        });
  }

  static Quantity peak(PortField field, String title) {
    return new Quantity(
        "ports_" + field,
        title,
        Metric.COUNT,
        "The peak, counted over the whole network in which the trials ran.",
        result ->
            result.ports() == null
                ? null
                : new Estimate((double) result.ports().peak(field), null, null, result.trials()));
  }

  static Quantity hangRate() {
    return rate(Limit.HANG_RATE, "hung", PointResult::hangRate);
  }

  static Quantity failureRate() {
    return rate(Limit.FAILURE_RATE, "failed in any way", PointResult::failureRate);
  }

  private static Quantity rate(String name, String verb, Function<PointResult, @Nullable Rate> of) {
    return new Quantity(
        name,
        name.replace('_', ' '),
        Metric.SHARE,
        "The share of trials that " + verb + ", with its exact 95% interval.",
        result -> {
          Rate rate = of.apply(result);
          return rate == null
              ? null
              : new Estimate(rate.value(), rate.low(), rate.high(), rate.trials());
        });
  }

  boolean isIn(PointResult result) {
    return estimate.apply(result) != null;
  }

  double value(PointResult result) {
    return requireNonNull(estimate.apply(result)).value();
  }

  double low(PointResult result) {
    return Objects.requireNonNullElse(requireNonNull(estimate.apply(result)).low(), value(result));
  }

  double high(PointResult result) {
    return Objects.requireNonNullElse(requireNonNull(estimate.apply(result)).high(), value(result));
  }

  Scale scaleFor(List<PointResult> results) {
    double highest = unit.equals(Metric.COUNT) ? MIN_COUNT_AXIS : 0;
    DoubleSummaryStatistics values = new DoubleSummaryStatistics();
    for (PointResult result : results) {
      highest = Math.max(highest, high(result));
      values.accept(value(result));
    }
    if (unit.equals(Metric.SHARE)) {
      return Scale.linear(title, unit, highest);
    }
    return Scale.fitting(title, unit, values, highest);
  }
}
