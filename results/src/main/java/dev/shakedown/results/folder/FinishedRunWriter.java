package dev.shakedown.results.folder;

import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretFields;
import dev.shakedown.results.secret.SecretValues;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/**
 * Writes a whole run at once. Unlike {@link RunWriter} it does not sync, because the source of the
 * run still exists.
 */
public final class FinishedRunWriter {
  private FinishedRunWriter() {}

  /** The header goes last, so that a run which is cut short does not open. */
  public static void write(Path folder, RunHeader given, List<TrialRecord> trials)
      throws IOException {
    SecretFields<RunHeader> fields = SecretFields.of(given, RunHeader.class);
    SecretValues secrets = fields.addTo(ProcessSecrets.get());
    RunHeader header = fields.hide(secrets);
    RunWriter.makeFolder(folder);
    for (RecordFile file : RecordFile.of(header, folder)) {
      StringBuilder text = new StringBuilder(file.firstLines());
      for (int row = 0; row < trials.size(); row++) {
        text.append(
            file.linesOf(secrets.hide(trials.get(row)), row + 1L, header.plan(), file.heading));
      }
      Files.writeString(file.in(folder), text, StandardOpenOption.CREATE_NEW);
    }
    Files.writeString(
        folder.resolve(RunFolder.HEADER_FILE), Json.write(header), StandardOpenOption.CREATE_NEW);
  }

  /**
   * Deletes what {@link #write} wrote, and then the folder. This fails if it holds anything else.
   */
  public static void delete(Path folder) throws IOException {
    Files.deleteIfExists(folder.resolve(RunFolder.HEADER_FILE));
    for (RecordFile file : RecordFile.values()) {
      Files.deleteIfExists(file.in(folder));
    }
    Files.delete(folder);
  }
}
