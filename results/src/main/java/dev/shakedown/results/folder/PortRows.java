package dev.shakedown.results.folder;

import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.TrialRecord;

/** Writes and parses the rows of {@code ports.csv}. */
final class PortRows {
  static final Heading HEADING =
      Heading.EMPTY
          .required("row")
          .optional("trial")
          .required("run_elapsed_ns")
          .optional("holder")
          .optional(PortField.class);

  private PortRows() {}

  static String write(Heading heading, TrialRecord trial, long rowNumber) {
    StringBuilder lines = new StringBuilder();
    for (PortSample sample : trial.ports()) {
      Heading.RowBuilder row =
          heading
              .newRow()
              .put("row", rowNumber)
              .put("trial", trial.number())
              .put("run_elapsed_ns", sample.atNs())
              .put("holder", sample.holder());
      for (PortField field : PortField.values()) {
        row.put(field.toString(), sample.get(field));
      }
      lines.append(row.line());
    }
    return lines.toString();
  }

  static PortSample parse(Heading.Row row) {
    return new PortSample(
        row.longValue("run_elapsed_ns"), row.longValues(PortField.class), row.text("holder"));
  }
}
