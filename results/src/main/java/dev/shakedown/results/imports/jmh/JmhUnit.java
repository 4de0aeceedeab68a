package dev.shakedown.results.imports.jmh;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.Map;

/**
 * The unit of a JMH score, such as {@code us/op} or {@code ops/ms}.
 *
 * @param timeUnitNs the length of the unit of time in it
 */
record JmhUnit(boolean isRate, double timeUnitNs) {
  static final Metric TIME = Metric.lower("time_ns", "time of an operation", Formats.NANOS);

  private static final Metric RATE = Metric.higher("score", "operations", Metric.PER_SECOND);
  private static final Map<String, Double> TIME_UNITS_NS =
      Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "min", 60e9, "hr", 3600e9, "day", 86_400e9);

  static JmhUnit of(String unit, String benchmark) {
    String timeUnit = unit.replaceAll("^ops/|/op$", "").replaceAll("[µμ]", "u");
    Double timeUnitNs = TIME_UNITS_NS.get(timeUnit);
    if (timeUnitNs == null) {
      throw new BadInputException(
          "%s has the unit %s, which is not a JMH unit such as us/op or ops/s"
              .formatted(benchmark, BadInputException.quote(unit)));
    }
    return new JmhUnit(unit.startsWith("ops/"), timeUnitNs);
  }

  /** Converts a score to operations per second, or to nanoseconds per operation. */
  Map<Metric, Double> toMetric(double score) {
    return isRate ? Map.of(RATE, score * 1e9 / timeUnitNs) : Map.of(TIME, score * timeUnitNs);
  }
}
