package dev.shakedown.results.folder;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.RunHeader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;

/** Prepares the {@code telemetry.csv} of a run that is resumed for the rows that will be added. */
final class TelemetryFile {
  private TelemetryFile() {}

  /** Gives the file an empty column for each reading that it lacks. Its rows must be whole. */
  static void addMissingColumns(Path folder, RunHeader header) throws IOException {
    if (!RecordFile.of(header).contains(RecordFile.TELEMETRY)) {
      return;
    }
    StringBuilder text = new StringBuilder(TelemetryLines.HEADING + "\n");
    try (LineCursor file = new LineCursor(folder, RecordFile.TELEMETRY)) {
      int missing = GpuField.values().length - TelemetryLines.columnsOf(file.readHeading()).size();
      if (missing == 0) {
        return;
      }
      for (String row; (row = file.next(Function.identity())) != null; ) {
        text.append(row).append(",".repeat(missing)).append('\n');
      }
    }
    AtomicFile.write(folder.resolve(RecordFile.TELEMETRY.fileName), text.toString());
  }
}
