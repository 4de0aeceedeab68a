package dev.shakedown.results.digest;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.text.Formats;
import org.jspecify.annotations.Nullable;

/**
 * Something that is measured at a point: a metric, or a statistic of a latency.
 *
 * @param key its name is as a limit spells it, such as {@code one_way.p99}
 */
public record Measure(MetricKey key, String unit, Metric.Better better, Role role) {
  /** How much it counts in a verdict. */
  public enum Role {
    /** A metric that does not restate another, or a median. */
    PRIMARY,
    TAIL,
    SECONDARY,
    /** A mean or a maximum of a latency, or a reported error, which gets no row of its own. */
    UNJUDGED
  }

  public static Measure of(Metric metric) {
    return of(metric, null);
  }

  static Measure of(Metric metric, @Nullable Subject subject) {
    MetricKey key = new MetricKey(metric.name(), subject);
    if (metric.equals(Metric.REPORTED_ERROR)) {
      return new Measure(key, metric.unit(), metric.better(), Role.UNJUDGED);
    }
    return new Measure(
        key, metric.unit(), metric.better(), metric.charted() ? Role.PRIMARY : Role.SECONDARY);
  }

  static Measure of(String latency, Statistic statistic) {
    Role role =
        switch (statistic) {
          case P50 -> Role.PRIMARY;
          case P90, P99, P999 -> Role.TAIL;
          case MEAN, MAX -> Role.UNJUDGED;
        };
    return new Measure(
        MetricKey.of(latency + "." + statistic.key()), Formats.NANOS, Metric.Better.LOWER, role);
  }

  /** The same, shown and never decisive. */
  Measure asSecondary() {
    return role == Role.UNJUDGED ? this : new Measure(key, unit, better, Role.SECONDARY);
  }

  /** Returns a name that is unique at its point, such as {@code speed@gpu:3}. */
  public String name() {
    return key.toString();
  }

  public boolean gates(boolean withTails) {
    return role == Role.PRIMARY || (withTails && role == Role.TAIL);
  }

  /**
   * By what share a value is worse than another; negative if it is better. From 0 it is the plain
   * difference.
   */
  public double worsening(double from, double to) {
    return worseSign() * (to - from) / (from == 0 ? 1 : Math.abs(from));
  }

  /** 1 if more is worse, and else -1. */
  public int worseSign() {
    return better == Metric.Better.LOWER ? 1 : -1;
  }

  public String show(double value) {
    return Formats.figure(value, unit).strip();
  }
}
