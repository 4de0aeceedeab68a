package dev.shakedown.results.folder;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.TrialRecord;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of {@code telemetry.csv}. */
final class TelemetryLines {
  private static final List<GpuField> READINGS = List.of(GpuField.values());
  private static final int LEADING_COLUMNS = 4;
  private static final String LEADING_NAMES = "row,trial,gpu,at_ns,";

  static final String HEADING =
      LEADING_NAMES + READINGS.stream().map(String::valueOf).collect(joining(","));

  private TelemetryLines() {}

  static String write(TrialRecord trial, long row) {
    return trial.telemetry().stream()
        .map(
            sample ->
                Csv.row(
                    Stream.<@Nullable Object>concat(
                            Stream.of(row, trial.number(), sample.gpu(), sample.atNs()),
                            READINGS.stream().map(sample.readings()::get))
                        .toArray()))
        .collect(joining());
  }

  /** A run that was recorded before a reading existed has no column for it. */
  static Function<String, SampleFile.Line<GpuSample>> parserFor(String heading) {
    List<GpuField> columns = columnsOf(heading);
    return text -> parse(text, columns);
  }

  /** Throws {@link IllegalArgumentException} unless Shakedown could have written the heading. */
  static List<GpuField> columnsOf(String heading) {
    if (!(HEADING + ",").startsWith(heading + ",") || !heading.startsWith(LEADING_NAMES)) {
      throw new IllegalArgumentException(LineCursor.FOREIGN_HEADING);
    }
    return READINGS.subList(0, heading.split(",", -1).length - LEADING_COLUMNS);
  }

  private static SampleFile.Line<GpuSample> parse(String text, List<GpuField> columns) {
    List<String> cells = RecordLines.cells(text, LEADING_COLUMNS + columns.size());
    Map<GpuField, Long> readings = new EnumMap<>(GpuField.class);
    for (int i = 0; i < columns.size(); i++) {
      if (!cells.get(LEADING_COLUMNS + i).isEmpty()) {
        readings.put(columns.get(i), Long.parseLong(cells.get(LEADING_COLUMNS + i)));
      }
    }
    return new SampleFile.Line<>(
        Long.parseLong(cells.get(0)),
        new GpuSample(cells.get(2), Long.parseLong(cells.get(3)), readings));
  }
}
