package dev.shakedown.results.folder;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The variables and files on which a run's trials depend, apart from its plan and its host. They
 * are kept so that {@code --resume} can refuse to mix trials that ran under different ones.
 */
public final class ResumeConditions {
  static final String FILE = "resume-check.json";

  private final Map<String, InputFile> files = new LinkedHashMap<>();
  private Saved saved;

  /**
   * The contents of the file.
   *
   * @param checksums by the word that names each file
   * @param rewritten the files that changed while trials ran, and so are the job's own
   */
  public record Saved(
      Map<String, String> variables, Map<String, String> checksums, Set<String> rewritten) {}

  /** Reads the files that the plan names, as they are now. The plan has its real secrets. */
  public ResumeConditions(Plan plan, Map<String, String> variables) {
    Map<String, String> checksums = new TreeMap<>();
    InputSearch.filesOf(plan).forEach((word, file) -> files.put(withoutSecrets(word), file));
    files.forEach((word, file) -> checksums.put(word, file.checksum()));
    Map<String, String> hidden = new TreeMap<>();
    variables.forEach((name, value) -> hidden.put(name, withoutSecrets(value)));
    saved = new Saved(hidden, checksums, new TreeSet<>());
  }

  /** Returns empty if the folder has no such file. */
  public static Optional<Saved> savedIn(Path folder) {
    Path file = folder.resolve(FILE);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          Json.mapper()
              .readerFor(Saved.class)
              .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
              .<Saved>readValue(file.toFile()));
    } catch (JsonProcessingException e) {
      throw new BadInputException(file + " is damaged: " + e.getOriginalMessage(), e);
    } catch (IOException e) {
      throw new BadInputException("cannot read the run: " + FileErrors.explain(e), e);
    }
  }

  public Map<String, String> variables() {
    return saved.variables;
  }

  /** Returns a sentence for each file that has changed or gone. */
  public List<String> changedFiles(Saved earlier, Collection<String> alsoRewritten) {
    List<String> changes = new ArrayList<>();
    earlier.checksums.forEach(
        (word, checksum) -> {
          InputFile file = files.get(word);
          if (earlier.rewritten.contains(word) || alsoRewritten.contains(word)) {
            return;
          }
          if (file == null) {
            changes.add("the file " + word + " is missing, empty or no longer used");
          } else if (!file.checksum().equals(checksum)) {
            changes.add("the file " + word + " has changed");
          }
        });
    return changes;
  }

  /**
   * Keeps what the run recorded when it first started, so that a file which the job has made never
   * counts as an input.
   */
  public void continueFrom(Saved earlier) {
    files.keySet().retainAll(earlier.checksums.keySet());
    saved = new Saved(earlier.variables, earlier.checksums, new TreeSet<>(earlier.rewritten));
  }

  public void save(Path folder) throws IOException {
    AtomicFile.write(folder.resolve(FILE), Json.write(saved));
  }

  /**
   * Notes the files that the job has written. A job that builds a program does so in its first
   * trial, so any later change to one is the user's.
   */
  void noteRewrittenFiles(Path folder, boolean firstTrial) throws IOException {
    boolean noted = false;
    for (Map.Entry<String, InputFile> entry : files.entrySet()) {
      InputFile.Kind kind = entry.getValue().kind();
      boolean jobMayWriteIt =
          kind == InputFile.Kind.DATA || (firstTrial && kind == InputFile.Kind.NAMED_PROGRAM);
      if (jobMayWriteIt && entry.getValue().wasWrittenSince()) {
        noted |= saved.rewritten.add(entry.getKey());
      }
    }
    if (noted) {
      save(folder);
    }
  }

  private static String withoutSecrets(String text) {
    return Placeholder.withoutNames(ProcessSecrets.hideIn(text));
  }
}
