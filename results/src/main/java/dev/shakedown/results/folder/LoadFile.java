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
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A run's {@code load.csv}. Its rows are samples that belong to no trial, so a row that a crash has
 * torn is passed over, and a resumed run simply adds more.
 */
public final class LoadFile {
  public static final String NAME = "load.csv";

  private static final String HEADING =
      "duration_ns,cpus,busy_ns,own_ns,stolen_ns,compute_ns,memory_ns,ended\n";
  private static final int COLUMNS = 8;
  private static final long LARGEST = 16 << 20;

  private final Path file;

  private LoadFile(Path file) {
    this.file = file;
  }

  /** Starts the file, or ends whatever line an earlier sitting left torn. */
  public static LoadFile openToAppend(Path folder) throws IOException {
    LoadFile opened = new LoadFile(folder.resolve(NAME));
    String earlier = Files.exists(opened.file) ? read(opened.file) : "";
    if (earlier.isEmpty()) {
      opened.write(HEADING);
    } else if (!earlier.endsWith("\n")) {
      opened.write("\n");
    }
    return opened;
  }

  public void append(LoadSample sample) throws IOException {
    write(
        Csv.row(
            sample.durationNs(),
            sample.cpus(),
            sample.busyNs(),
            sample.ownNs(),
            sample.stolenNs(),
            sample.computeNs(),
            sample.memoryNs(),
            sample.ended()));
  }

  /** Empty for a run without the file. A hunt that a fleet shared has those of all its nodes. */
  public static List<LoadSample> samplesOf(RunFolder run) {
    List<LoadSample> samples = new ArrayList<>(samplesIn(run.path()));
    for (NodeShare share : run.header().shares()) {
      samples.addAll(samplesIn(new FleetFolder(run.path()).runOf(share.node())));
    }
    return samples;
  }

  private static List<LoadSample> samplesIn(Path folder) {
    Path file = folder.resolve(NAME);
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try {
      return read(file).lines().skip(1).flatMap(line -> parse(line).stream()).toList();
    } catch (IOException e) {
      throw new BadInputException("cannot read the run: " + FileErrors.explain(e), e);
    }
  }

  /** The time comes last, since a time that is cut short does not parse, while a number does. */
  private static Optional<LoadSample> parse(String line) {
    String[] cells = line.split(",", -1);
    if (cells.length != COLUMNS) {
      return Optional.empty();
    }
    try {
      LoadSample sample =
          new LoadSample(
              Long.parseLong(cells[0]),
              Integer.parseInt(cells[1]),
              Long.parseLong(cells[2]),
              Long.parseLong(cells[3]),
              Long.parseLong(cells[4]),
              Long.parseLong(cells[5]),
              Long.parseLong(cells[6]),
              Instant.parse(cells[7]));
      return sample.durationNs() > 0 && sample.cpus() > 0 ? Optional.of(sample) : Optional.empty();
    } catch (NumberFormatException | DateTimeParseException torn) {
      return Optional.empty();
    }
  }

  private static String read(Path file) throws IOException {
    if (Files.size(file) > LARGEST) {
      throw new BadInputException(file + " is larger than " + Sizes.format(LARGEST));
    }
    return Files.readString(file, ISO_8859_1);
  }

  private void write(String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }
}
