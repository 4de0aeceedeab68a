package dev.shakedown.results.folder;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.TrialRecord;
import java.util.HashMap;
import java.util.Map;

/** Writes and parses the rows of {@code metrics.csv}. */
final class MetricRows {
  static final Heading HEADING =
      Heading.EMPTY
          .required("trial")
          .optional("scenario", "params")
          .required("metric", "value")
          .optional("unit");

  private MetricRows() {}

  static String write(Heading heading, TrialRecord trial, Plan plan) {
    Point point = plan.points().get(trial.point());
    Map<String, String> units = new HashMap<>();
    plan.scenarioOf(point).metrics().forEach(metric -> units.put(metric.name(), metric.unit()));
    String params = Point.format(point.params());
    StringBuilder lines = new StringBuilder();
    for (Map.Entry<MetricKey, Double> metric : trial.metrics().entrySet()) {
      lines.append(
          heading
              .newRow()
              .put("trial", trial.number())
              .put("scenario", point.scenario())
              .put("params", params)
              .put("metric", metric.getKey().toString())
              .put("value", metric.getValue())
              .put("unit", requireNonNull(units.get(metric.getKey().name())))
              .line());
    }
    return lines.toString();
  }

  static Measurement<MetricKey, Double> parse(Heading.Row row) {
    double value = Double.parseDouble(row.text("value"));
    if (!Double.isFinite(value)) {
      throw new IllegalArgumentException("its value is not a number");
    }
    return new Measurement<>(row.longValue("trial"), MetricKey.parse(row.text("metric")), value);
  }
}
