package dev.shakedown.results.folder;

import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/** Streams the whole trials of a record, in bounded memory, and finds where they end. */
final class RecordReader {
  private RecordReader() {}

  /** Returns, for each file, the length up to the end of the last whole trial. */
  static Map<RecordFile, Long> read(Path folder, RunHeader header, Consumer<TrialRecord> each)
      throws IOException {
    Plan plan = header.plan();
    try (LineCursor trials = new LineCursor(folder, RecordFile.TRIALS);
        LineCursor metrics = new LineCursor(folder, RecordFile.METRICS);
        LineCursor latencies = new LineCursor(folder, RecordFile.LATENCIES);
        SampleFile<GpuSample> telemetry = new SampleFile<>(folder, header, RecordFile.TELEMETRY);
        SampleFile<PortSample> ports = new SampleFile<>(folder, header, RecordFile.PORTS)) {
      trials.skipHeading();
      metrics.skipHeading();
      latencies.skipHeading();
      telemetry.beginByHeading(TelemetryLines::parserFor);
      ports.begin(PortLines::parse);
      for (long place = 1; ; place++) {
        Map<RecordFile, Long> ends =
            Map.of(
                RecordFile.TRIALS,
                trials.offset(),
                RecordFile.METRICS,
                metrics.offset(),
                RecordFile.LATENCIES,
                latencies.offset(),
                RecordFile.TELEMETRY,
                telemetry.offset(),
                RecordFile.PORTS,
                ports.offset());
        RecordLines.Row row = trials.next(line -> RecordLines.parseRow(line, plan));
        if (row == null) {
          return ends;
        }
        TrialRecord trial = row.trial();
        int number = trial.number();
        if (row.row() != place) {
          throw trials.damaged("row " + row.row() + " stands where row " + place + " should");
        }
        if (!fill(trial.metrics(), row.metrics(), number, metrics, RecordLines::parseMetric)
            || !fill(
                trial.latencies(), row.latencies(), number, latencies, RecordLines::parseLatency)) {
          refuseIfDamaged(trials, header);
          return ends;
        }
        trial.telemetry().addAll(telemetry.take(place));
        trial.ports().addAll(ports.take(place));
        each.accept(trial);
      }
    }
  }

  /** False if the file ends first. */
  private static <T> boolean fill(
      Map<String, T> values,
      int count,
      long trial,
      LineCursor file,
      Function<String, RecordLines.Measurement<T>> parser)
      throws IOException {
    for (int i = 0; i < count; i++) {
      RecordLines.Measurement<T> measurement = file.next(parser);
      if (measurement == null) {
        return false;
      }
      if (measurement.trial() != trial
          || values.put(measurement.name(), measurement.value()) != null) {
        throw file.damaged("it should be the next measurement of trial " + trial);
      }
    }
    return true;
  }

  /**
   * A power cut can leave rows whose measurements never reached the disk, and those trials are run
   * again. But all files are synced at each failure and at the end, so then it is damage.
   */
  private static void refuseIfDamaged(LineCursor trials, RunHeader header) throws IOException {
    Plan plan = header.plan();
    for (RecordLines.Row row;
        (row = trials.next(line -> RecordLines.parseRow(line, plan))) != null; ) {
      if (header.ended() != null
          || !plan.scenarioOf(plan.points().get(row.trial().point()))
              .expects(row.trial().outcome())) {
        throw trials.damaged("metrics.csv or latency.hlog ends before this trial");
      }
    }
  }
}
