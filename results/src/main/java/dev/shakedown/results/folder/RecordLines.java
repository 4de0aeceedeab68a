package dev.shakedown.results.folder;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A trial as lines of the record files, and back. Each parser throws {@link
 * IllegalArgumentException} for a line that the matching writer cannot have written.
 */
final class RecordLines {
  private static final int TRIAL_COLUMNS = 19;
  private static final int METRIC_COLUMNS = 6;
  private static final Pattern HISTOGRAM = Pattern.compile("Tag=(\\d+)/([^,]+),");

  /**
   * A row of trials.csv: a trial whose measurements are still to be filled in, and how many are
   * due.
   *
   * @param row from 1; trials that run at once end out of order, so this is what shows a lost row
   */
  record Row(TrialRecord trial, int metrics, int latencies, long row) {}

  /** A line of either other file. */
  record Measurement<T>(long trial, String name, T value) {}

  private RecordLines() {}

  static String write(RecordFile file, TrialRecord trial, long row, Plan plan) {
    Point point = plan.points().get(trial.point());
    return switch (file) {
      case TRIALS -> writeRow(trial, row, point);
      case METRICS -> writeMetrics(trial, point, plan.scenarioOf(point));
      case LATENCIES -> writeLatencies(trial);
      case PORTS -> PortLines.write(trial, row);
      case TELEMETRY -> TelemetryLines.write(trial, row);
    };
  }

  private static String writeRow(TrialRecord trial, long row, Point point) {
    Fault fault = trial.fault();
    return Csv.row(
        trial.number(),
        trial.point(),
        trial.turn().round(),
        point.scenario(),
        Point.format(point.params()),
        trial.turn().seed(),
        trial.started(),
        trial.durationNs(),
        trial.runElapsedNs(),
        trial.outcome(),
        fault == null ? null : fault.signature(),
        fault == null ? null : fault.detail(),
        trial.evidence(),
        trial.usage().userNs(),
        trial.usage().systemNs(),
        trial.usage().maxRssBytes(),
        trial.metrics().size(),
        trial.latencies().size(),
        row);
  }

  static Row parseRow(String line, Plan plan) {
    List<String> cells = cells(line, TRIAL_COLUMNS);
    IntToLongFunction number = column -> Long.parseLong(cells.get(column));
    TrialId id =
        new TrialId(
            Integer.parseInt(cells.get(0)),
            Integer.parseInt(cells.get(1)),
            Integer.parseInt(cells.get(2)),
            number.applyAsLong(5));
    if (id.number() < 1
        || id.round() < 1
        || id.point() < 0
        || id.point() >= plan.points().size()
        || !plan.points().get(id.point()).scenario().equals(cells.get(3))) {
      throw new IllegalArgumentException("it is no trial of the plan in run.json");
    }
    Outcome outcome =
        Outcome.named(cells.get(9))
            .orElseThrow(() -> new IllegalArgumentException("its outcome is unknown"));
    TrialRecord trial =
        new TrialRecord(
            id,
            instant(cells.get(6)),
            number.applyAsLong(7),
            number.applyAsLong(8),
            outcome == Outcome.OK ? null : new Fault(outcome, cells.get(10), cells.get(11)),
            cells.get(12).isEmpty() ? null : cells.get(12),
            new ResourceUsage(
                number.applyAsLong(13), number.applyAsLong(14), number.applyAsLong(15)),
            new LinkedHashMap<>(),
            new LinkedHashMap<>(),
            new ArrayList<>(),
            new ArrayList<>());
    return new Row(
        trial,
        Integer.parseInt(cells.get(16)),
        Integer.parseInt(cells.get(17)),
        number.applyAsLong(18));
  }

  /** A link's figure has the unit of the metric that its name begins with. */
  private static String writeMetrics(TrialRecord trial, Point point, ScenarioInfo scenario) {
    Map<String, String> units = new HashMap<>();
    scenario.metrics().forEach(metric -> units.put(metric.name(), metric.unit()));
    String params = Point.format(point.params());
    StringBuilder lines = new StringBuilder();
    trial
        .metrics()
        .forEach(
            (name, value) ->
                lines.append(
                    Csv.row(
                        trial.number(),
                        point.scenario(),
                        params,
                        name,
                        value,
                        requireNonNull(units.get(name.split("@", 2)[0])))));
    return lines.toString();
  }

  static Measurement<Double> parseMetric(String line) {
    List<String> cells = cells(line, METRIC_COLUMNS);
    double value = Double.parseDouble(cells.get(4));
    if (!Double.isFinite(value)) {
      throw new IllegalArgumentException("its value is not a number");
    }
    return new Measurement<>(Long.parseLong(cells.get(0)), cells.get(3), value);
  }

  private static String writeLatencies(TrialRecord trial) {
    StringBuilder lines = new StringBuilder();
    trial
        .latencies()
        .forEach(
            (name, buckets) -> {
              long max =
                  buckets.filled().stream()
                      .mapToLong(SparseHistogram.Bucket::nanos)
                      .max()
                      .orElse(0);
              lines
                  .append(
                      String.join(
                          ",",
                          "Tag=" + trial.number() + "/" + name,
                          BigDecimal.valueOf(trial.started().toEpochMilli(), 3).toPlainString(),
                          toThreePlaces(trial.durationNs(), 9),
                          toThreePlaces(max, 6),
                          HistogramCodec.encode(buckets)))
                  .append('\n');
            });
    return lines.toString();
  }

  /** As HdrHistogram's logs give a length in seconds, and a maximum in milliseconds. */
  private static String toThreePlaces(long nanos, int scale) {
    return BigDecimal.valueOf(nanos, scale).setScale(3, RoundingMode.HALF_UP).toPlainString();
  }

  static Measurement<SparseHistogram> parseLatency(String line) {
    Matcher parts = HISTOGRAM.matcher(line);
    if (!parts.lookingAt()) {
      throw new IllegalArgumentException("it is not a tagged histogram");
    }
    return new Measurement<>(
        Long.parseLong(parts.group(1)),
        parts.group(2),
        HistogramCodec.decode(line.substring(line.lastIndexOf(',') + 1)));
  }

  static List<String> cells(String line, int columns) {
    List<String> cells = Csv.cells(line);
    if (cells.size() != columns) {
      throw new IllegalArgumentException("it has " + cells.size() + " columns, not " + columns);
    }
    return cells;
  }

  private static Instant instant(String text) {
    try {
      return Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException("its time is not ISO 8601", e);
    }
  }
}
