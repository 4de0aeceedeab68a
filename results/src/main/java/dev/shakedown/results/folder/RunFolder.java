package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretFields;
import dev.shakedown.results.secret.SecretValues;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A run on disk, opened for reading. Whatever is read from it has a placeholder for each secret,
 * even if an early release recorded that in clear.
 *
 * @param secrets those of this process, and any that the header had in clear
 */
public record RunFolder(Path path, RunHeader header, SecretValues secrets) {
  /** In a trial's evidence, its most telling stack. */
  public static final String STACK_FILE = "stack.txt";

  /** In the evidence of a trial on a GPU, what happened when. */
  public static final String TIMELINE_FILE = "timeline.txt";

  public static final String HEADER_FILE = "run.json";
  private static final Set<String> MAY_BE_NULL =
      Set.of(
          "ended",
          "suite",
          "duration_ns",
          "hunt",
          "caveat",
          "exhausted_by",
          "skipped",
          "shortfall",
          "setback",
          "min",
          "max");

  /** The fields that a run of format 1 may lack, and what they then are. */
  private static final Map<String, Object> RUN_DEFAULTS =
      Map.of("counts_ports", false, "shares", List.of(), "allowed", List.of());

  private static final Map<String, Object> HUNT_DEFAULTS =
      Map.of("crash_stacks", false, "trials_before", 0, "children_may_crash", false);

  private static final int MAX_EVIDENCE_SIZE = 4 << 20;
  private static final long MAX_HEADER_SIZE = 64 << 20;

  /** A run that says it is running, though no process is writing it, opens as interrupted. */
  public static RunFolder open(Path path) {
    Path file = path.resolve(HEADER_FILE);
    if (!Files.isRegularFile(file)) {
      throw new BadInputException(
          path
              + (Files.exists(path)
                  ? " is not a run folder: it has no readable " + HEADER_FILE
                  : " does not exist"));
    }
    boolean live = RunLock.isHeld(path);
    SecretFields<RunHeader> fields = SecretFields.of(readHeader(file), RunHeader.class);
    SecretValues secrets = fields.addTo(ProcessSecrets.get());
    RunHeader header = fields.hide(secrets);
    boolean abandoned = header.state() == RunState.RUNNING && !live;
    return new RunFolder(path, abandoned ? header.in(RunState.INTERRUPTED, null) : header, secrets);
  }

  /** Gives each whole trial, in order. */
  public void forEachTrial(Consumer<TrialRecord> each) {
    readRecord(trial -> each.accept(secrets.hide(trial)));
  }

  /** The text of a file in a trial's evidence; empty if it is not there. */
  public Optional<String> evidence(String folder, String file) {
    Path place = path.resolve(folder).resolve(file);
    if (!isEvidenceFolder(folder) || !Files.isRegularFile(place, LinkOption.NOFOLLOW_LINKS)) {
      return Optional.empty();
    }
    try (InputStream input = Files.newInputStream(place)) {
      return Optional.of(secrets.hide(new String(input.readNBytes(MAX_EVIDENCE_SIZE), UTF_8)));
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  /** The names of the files in a trial's evidence. */
  public List<String> evidenceFiles(String folder) {
    String[] names = isEvidenceFolder(folder) ? path.resolve(folder).toFile().list() : null;
    return names == null ? List.of() : Stream.of(names).sorted().toList();
  }

  /** A record from elsewhere could name any path. */
  public static boolean isEvidenceFolder(String folder) {
    return folder.matches("evidence/\\d+");
  }

  Map<RecordFile, Long> readRecord(Consumer<TrialRecord> each) {
    try {
      return RecordReader.read(path, header, each);
    } catch (IOException e) {
      throw new BadInputException("cannot read the run: " + FileErrors.explain(e), e);
    }
  }

  /** Returns the header as it is on disk, where it may have secrets in clear. */
  static RunHeader readHeader(Path file) {
    try {
      if (Files.size(file) > MAX_HEADER_SIZE) {
        throw new BadInputException(file + " is larger than " + Sizes.format(MAX_HEADER_SIZE));
      }
      JsonNode tree = Json.mapper().readTree(Files.readAllBytes(file));
      int format = tree.path("format").asInt();
      if (format > RunHeader.FORMAT) {
        throw new BadInputException(
            file
                + " has format "
                + format
                + ", which needs a newer Shakedown; this one reads up to "
                + RunHeader.FORMAT);
      }
      if (format < 1 || !tree.path("plan").isObject()) {
        throw new BadInputException(file + " was not written by Shakedown");
      }
      addDefaults(tree, RUN_DEFAULTS);
      addDefaults(tree.at("/plan/hunt"), HUNT_DEFAULTS);
      refuseNulls(file, "", tree);
      RunHeader header = Json.mapper().treeToValue(tree, RunHeader.class);
      Stream.concat(Stream.of(header.started()), Stream.ofNullable(header.ended()))
          .forEach(time -> requireNonNull(Instant.parse(time)));
      return header;
    } catch (DateTimeParseException e) {
      throw new BadInputException(
          file
              + " is damaged: "
              + BadInputException.quote(e.getParsedString())
              + " is not an ISO 8601 time",
          e);
    } catch (JsonProcessingException e) {
      throw new BadInputException(file + " is damaged: " + Formats.line(e.getOriginalMessage()), e);
    } catch (IOException e) {
      throw new BadInputException("cannot read the run: " + FileErrors.explain(e), e);
    }
  }

  private static void addDefaults(JsonNode node, Map<String, Object> defaults) {
    if (node instanceof ObjectNode object) {
      defaults.forEach((name, value) -> object.putIfAbsent(name, Json.mapper().valueToTree(value)));
    }
  }

  private static void refuseNulls(Path file, String name, JsonNode node) {
    if (node.isNull() && !MAY_BE_NULL.contains(name)) {
      throw new BadInputException(
          file + " is damaged: " + BadInputException.quote(name) + " has a null");
    }
    if (node.isObject()) {
      node.properties().forEach(field -> refuseNulls(file, field.getKey(), field.getValue()));
    }
    if (node.isArray()) {
      node.forEach(item -> refuseNulls(file, name, item));
    }
  }
}
