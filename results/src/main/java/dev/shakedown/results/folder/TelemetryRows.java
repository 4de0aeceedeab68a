package dev.shakedown.results.folder;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.TrialRecord;

/** Writes and parses the rows of {@code telemetry.csv}. */
final class TelemetryRows {
  static final Heading HEADING =
      Heading.EMPTY
          .required("row")
          .optional("trial")
          .required("gpu", "at_ns")
          .optional(GpuField.class);

  private TelemetryRows() {}

  static String write(Heading heading, TrialRecord trial, long rowNumber) {
    StringBuilder lines = new StringBuilder();
    for (GpuSample sample : trial.telemetry()) {
      lines.append(
          heading
              .newRow()
              .put("row", rowNumber)
              .put("trial", trial.number())
              .put("gpu", sample.gpu())
              .put("at_ns", sample.atNs())
              .putAll(sample.readings())
              .line());
    }
    return lines.toString();
  }

  static GpuSample parse(Heading.Row row) {
    return new GpuSample(row.text("gpu"), row.longValue("at_ns"), row.longValues(GpuField.class));
  }
}
