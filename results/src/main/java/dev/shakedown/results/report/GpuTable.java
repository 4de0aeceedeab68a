package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.summary.GpuHistory;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The telemetry of a run as a table, with a row for each GPU. */
final class GpuTable {
  static final String TITLE = "GPU telemetry";

  private static final List<String> HEADINGS =
      List.of(
          "gpu",
          "clock reasons",
          "Xids",
          "SM clock",
          "power",
          "temperature",
          "ECC corrected",
          "uncorrected");
  private static final int WORD_COLUMNS = 3;

  private GpuTable() {}

  /** Empty if no GPU was watched. */
  static Optional<Table> of(Summary summary) {
    return summary.gpus().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Table(HEADINGS, WORD_COLUMNS, summary.gpus().stream().map(GpuTable::row).toList()));
  }

  private static Table.Row row(GpuHistory gpu) {
    return new Table.Row(
        List.of(
            gpu.gpu(),
            listed(gpu.clockReasons().stream().map(String::valueOf)),
            listed(
                gpu.xids().entrySet().stream()
                    .map(xid -> xid.getKey() + " (" + Formats.count(xid.getValue(), "time") + ")")),
            span(gpu, GpuField.SM_MHZ, 1, "MHz"),
            span(gpu, GpuField.POWER_MW, 1000, "W"),
            span(gpu, GpuField.TEMPERATURE_C, 1, "°C"),
            gpu.eccCorrected() == null ? "-" : gpu.eccCorrected().toString(),
            gpu.eccUncorrected() == null ? "-" : gpu.eccUncorrected().toString()),
        false);
  }

  private static String listed(Stream<String> items) {
    String list = items.collect(joining(", "));
    return list.isEmpty() ? "none seen" : list;
  }

  private static String span(GpuHistory gpu, GpuField field, long divisor, String unit) {
    GpuHistory.Range range = gpu.ranges().get(field);
    return range == null
        ? "-"
        : LongStream.of(range.min() / divisor, range.max() / divisor)
            .distinct()
            .mapToObj(Long::toString)
            .collect(joining(" to ", "", " " + unit));
  }
}
