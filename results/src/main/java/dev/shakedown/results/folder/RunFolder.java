package dev.shakedown.results.folder;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.BadInput;
import dev.shakedown.results.text.Display;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Consumer;

/** A run on disk, opened for reading. */
public record RunFolder(Path path, RunHeader header) {
  static final String HEADER_FILE = "run.json";
  private static final long LARGEST_HEADER = 64 << 20;

  /** A run that says it is running, though no process is writing it, opens as interrupted. */
  public static RunFolder open(Path path) {
    Path file = path.resolve(HEADER_FILE);
    if (!Files.isRegularFile(file)) {
      throw new BadInput(
          path
              + (Files.exists(path)
                  ? " is not a run folder: it has no readable " + HEADER_FILE
                  : " does not exist"));
    }
    boolean live = RunLock.isHeld(path);
    RunHeader header = readHeader(file);
    boolean abandoned = header.state() == RunState.RUNNING && !live;
    return new RunFolder(path, abandoned ? header.in(RunState.INTERRUPTED, null) : header);
  }

  /** Gives each whole trial, in order. */
  public void forEachTrial(Consumer<TrialRecord> each) {
    readRecord(each);
  }

  Map<RecordFile, Long> readRecord(Consumer<TrialRecord> each) {
    try {
      return RecordReader.read(path, header.plan(), each);
    } catch (IOException e) {
      throw new BadInput("cannot read the run: " + FileErrors.explain(e), e);
    }
  }

  private static RunHeader readHeader(Path file) {
    try {
      if (Files.size(file) > LARGEST_HEADER) {
        throw new BadInput(file + " is larger than " + Sizes.format(LARGEST_HEADER));
      }
      JsonNode tree = Json.mapper().readTree(Files.readAllBytes(file));
      int format = tree.path("format").asInt();
      if (format > RunHeader.FORMAT) {
        throw new BadInput(
            file
                + " has format "
                + format
                + ", which needs a newer Shakedown; this one reads up to "
                + RunHeader.FORMAT);
      }
      if (format < 1 || !tree.path("plan").isObject()) {
        throw new BadInput(file + " was not written by Shakedown");
      }
      return Json.mapper().treeToValue(tree, RunHeader.class);
    } catch (JsonProcessingException e) {
      throw new BadInput(file + " is damaged: " + Display.line(e.getOriginalMessage()), e);
    } catch (IOException e) {
      throw new BadInput("cannot read the run: " + FileErrors.explain(e), e);
    }
  }
}
