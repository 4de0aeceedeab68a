package dev.shakedown.results.imports.jmh;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.Map;

/**
 * The unit of a score of JMH's, such as {@code us/op} or {@code ops/ms}.
 *
 * @param nanos the length of its unit of time
 */
record JmhUnit(boolean isRate, double nanos) {
  static final Metric TIME = Metric.lower("time_ns", "time of an operation", Formats.NANOS);

  private static final Metric RATE = Metric.higher("score", "operations", Metric.PER_SECOND);
  private static final Map<String, Double> NANOS =
      Map.of("ns", 1.0, "us", 1e3, "ms", 1e6, "s", 1e9, "min", 60e9, "hr", 3600e9, "day", 86_400e9);

  static JmhUnit of(String unit, String benchmark) {
    boolean isRate = unit.startsWith("ops/");
    Double nanos = NANOS.get(unit.replaceAll("^ops/|/op$", "").replaceAll("[µμ]", "u"));
    if (nanos == null) {
      throw new BadInputException(
          benchmark + " has the unit " + BadInputException.quote(unit) + ", which is not JMH's");
    }
    return new JmhUnit(isRate, nanos);
  }

  /** The score in operations a second, or in nanoseconds. */
  Map<Metric, Double> figure(double score) {
    return isRate ? Map.of(RATE, score * 1e9 / nanos) : Map.of(TIME, score * nanos);
  }
}
