package dev.shakedown.results.folder;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.TrialRecord;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The rows of {@code ports.csv}. */
final class PortLines {
  private static final List<PortField> READINGS = List.of(PortField.values());
  private static final int LEADING_COLUMNS = 4;

  static final String HEADING =
      "row,trial,run_elapsed_ns,holder,"
          + READINGS.stream().map(String::valueOf).collect(joining(","));

  private PortLines() {}

  static String write(TrialRecord trial, long row) {
    return trial.ports().stream()
        .map(
            sample ->
                Csv.row(
                    Stream.concat(
                            Stream.of(row, trial.number(), sample.atNs(), sample.holder()),
                            READINGS.stream().map(sample::get))
                        .toArray()))
        .collect(joining());
  }

  static SampleFile.Line<PortSample> parse(String text) {
    List<String> cells = RecordLines.cells(text, LEADING_COLUMNS + READINGS.size());
    Map<PortField, Long> readings = new EnumMap<>(PortField.class);
    READINGS.forEach(
        reading ->
            readings.put(
                reading, Long.parseLong(cells.get(LEADING_COLUMNS + READINGS.indexOf(reading)))));
    return new SampleFile.Line<>(
        Long.parseLong(cells.get(0)),
        new PortSample(Long.parseLong(cells.get(2)), readings, cells.get(3)));
  }
}
