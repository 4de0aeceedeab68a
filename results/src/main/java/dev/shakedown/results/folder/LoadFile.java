package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.shakedown.results.model.LoadSample;
import dev.shakedown.results.model.NodeShare;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A run's {@code load.csv}. Its samples belong to no trial, and it is never synced, so a row that
 * does not parse is passed over.
 */
public final class LoadFile {
  public static final String NAME = "load.csv";

  private static final Heading HEADING =
      Heading.EMPTY
          .required("duration_ns", "cpus", "busy_ns", "own_ns", "stolen_ns")
          .required("compute_ns", "memory_ns", "ended");
  private static final long MAX_BYTES = 16 << 20;

  private final Path file;
  private final Heading heading;

  private LoadFile(Path file, Heading heading) {
    this.file = file;
    this.heading = heading;
  }

  /** Starts the file, or cuts off the torn line that an interrupted run may have left. */
  public static LoadFile openToAppend(Path folder) throws IOException {
    Path file = folder.resolve(NAME);
    int intactBytes = intactBytes(file);
    if (intactBytes == 0) {
      Files.writeString(file, HEADING.line());
    } else {
      AppendableFile.truncate(file, intactBytes);
    }
    return new LoadFile(file, AppendableFile.addMissingColumns(file, HEADING));
  }

  public void append(LoadSample sample) throws IOException {
    String line =
        heading
            .newRow()
            .put("duration_ns", sample.durationNs())
            .put("cpus", sample.cpus())
            .put("busy_ns", sample.busyNs())
            .put("own_ns", sample.ownNs())
            .put("stolen_ns", sample.stolenNs())
            .put("compute_ns", sample.computeNs())
            .put("memory_ns", sample.memoryNs())
            .put("ended", sample.ended())
            .line();
    Files.writeString(file, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  /** Returns none for a run without the file, and those of all the nodes for a fleet's hunt. */
  public static List<LoadSample> samplesOf(RunFolder run) {
    List<LoadSample> samples = new ArrayList<>();
    try {
      addSamples(run.path().resolve(NAME), samples);
      for (NodeShare share : run.header().shares()) {
        addSamples(new FleetFolder(run.path()).runOf(share.node()).resolve(NAME), samples);
      }
    } catch (IOException e) {
      throw new BadInputException("cannot read the run: " + FileErrors.explain(e), e);
    }
    return samples;
  }

  private static void addSamples(Path file, List<LoadSample> samples) throws IOException {
    if (intactBytes(file) == 0) {
      return;
    }
    try (LineCursor rows = new LineCursor(file)) {
      Heading heading = rows.readHeading(HEADING);
      String line;
      while ((line = rows.nextLine()) != null) {
        parse(heading, line).ifPresent(samples::add);
      }
    }
  }

  private static Optional<LoadSample> parse(Heading heading, String line) {
    try {
      Heading.Row row = heading.parseRow(line);
      LoadSample sample =
          new LoadSample(
              row.longValue("duration_ns"),
              row.intValue("cpus"),
              row.longValue("busy_ns"),
              row.longValue("own_ns"),
              row.longValue("stolen_ns"),
              row.longValue("compute_ns"),
              row.longValue("memory_ns"),
              row.instant("ended"));
      return sample.durationNs() > 0 && sample.cpus() > 0 ? Optional.of(sample) : Optional.empty();
    } catch (IllegalArgumentException torn) {
      return Optional.empty();
    }
  }

  /**
   * Returns the length of the file's complete lines. That is 0 if it does not exist, or if a power
   * cut has left zeros in place of its heading.
   */
  private static int intactBytes(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return 0;
    }
    if (Files.size(file) > MAX_BYTES) {
      throw new BadInputException(file + " is larger than " + Sizes.format(MAX_BYTES));
    }
    String text = Files.readString(file, ISO_8859_1);
    return text.startsWith("\0") ? 0 : text.lastIndexOf('\n') + 1;
  }
}
