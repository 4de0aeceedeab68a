package dev.shakedown.results.imports;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.folder.Folders;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.imports.jmh.JmhCsvReader;
import dev.shakedown.results.imports.jmh.JmhJsonReader;
import dev.shakedown.results.imports.log.LogLine;
import dev.shakedown.results.imports.log.LogLineReader;
import dev.shakedown.results.imports.log.LogReader;
import dev.shakedown.results.imports.log.LoggedTest;
import dev.shakedown.results.imports.log.ToolLog;
import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.imports.table.CellTimes;
import dev.shakedown.results.imports.table.CsvTable;
import dev.shakedown.results.imports.table.TableOptions;
import dev.shakedown.results.imports.table.TableReader;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.TextFile;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads files, each by its content, and only then writes them as runs. The outputs of tools
 * together make one run.
 */
public final class Importer {
  private static final int LARGEST = 64 << 20;
  private static final int MAX_RUNS = 100_000;
  private static final int MAX_WARNINGS = 20;

  /** Text that was copied from a ticket or a chat has these around it. */
  private static final Pattern CODE_FENCE = Pattern.compile("(?m)^```\\w{0,20}$");

  private final TableOptions options;
  private final Consumer<String> messages;

  /** By node. The empty name stands for the node of the files that name none. */
  private final Map<String, ImportedRun> ofTools = new LinkedHashMap<>();

  private final LogReader logs = new LogReader();
  private final List<ImportedRun> ofTables = new ArrayList<>();
  private final Set<String> columns = new LinkedHashSet<>();

  /** A hash of each file's text. */
  private final List<UUID> inputs = new ArrayList<>();

  private Instant newestFile = Instant.EPOCH;

  /** What a run gets if its source does not say. */
  public record Defaults(
      String node,
      @Nullable String time,
      Map<String, String> labels,
      String version,
      List<String> command) {}

  /** What was written. */
  public record ImportSummary(String folder, boolean emulated, int runs, long trials) {}

  public Importer(TableOptions options, Consumer<String> messages) {
    this.options = options;
    this.messages = messages;
  }

  public void read(Path file) {
    String raw = TextFile.read(file, LARGEST);
    String text = CODE_FENCE.matcher(LogLineReader.visible(raw)).replaceAll("");
    inputs.add(hashOf(text));
    try {
      if (text.isBlank()) {
        throw new BadInputException("it is empty");
      }
      if (ToolLog.recognises(text)) {
        List<LoggedTest> tests = ToolLog.read(text);
        if (tests.isEmpty()) {
          throw new BadInputException("it holds no result");
        }
        logs.add(file.toString(), tests);
        noteTimeOf(file);
      } else if (raw.contains("\0")) {
        throw new BadInputException("it is not text; save a workbook as CSV first");
      } else if (JmhJsonReader.recognises(text)) {
        readTool(file, run -> JmhJsonReader.read(file.toString(), text, run));
      } else if (HistogramLogReader.recognises(text)) {
        readTool(file, run -> HistogramLogReader.read(text, run));
      } else {
        readTable(file, text);
      }
    } catch (BadInputException e) {
      throw e.at(file.toString());
    }
  }

  private void readTool(Path file, Consumer<ImportedRun> reader) {
    ImportedRun run = runOf("");
    int before = run.trials();
    reader.accept(run);
    if (run.trials() == before) {
      throw new BadInputException("it holds no result");
    }
    noteTimeOf(file);
  }

  private void readTable(Path file, String text) {
    CsvTable table = sheetOf(text);
    if (JmhCsvReader.recognises(table)) {
      readTool(file, run -> JmhCsvReader.read(text, table, options.decimalMark(), run));
      messages.accept(
          file
              + ": JMH's CSV does not show its forks, so each row is one trial; with -rf json each"
              + " fork is one");
    } else {
      if (JmhCsvReader.resembles(table)) {
        messages.accept(
            file
                + ": it has columns that JMH does not write, so it is read as a table, in its own"
                + " units");
      }
      table.headings().forEach(heading -> columns.add(ImportedRun.nameOf(heading)));
      ofTables.addAll(
          TableReader.read(table, options, message -> messages.accept(file + ": " + message)));
    }
  }

  /** What is no table may be the log of a job that died before its tool printed anything. */
  private static CsvTable sheetOf(String text) {
    try {
      return CsvTable.parse(text);
    } catch (BadInputException notATable) {
      Optional<LogLine> failure = ToolLog.firstFailure(text);
      if (failure.isEmpty()) {
        throw notATable;
      }
      throw new BadInputException(
          "it holds no result, and line "
              + failure.get().number()
              + " shows that its job did not end well: "
              + BadInputException.quote(failure.get().text()),
          notATable);
    }
  }

  private ImportedRun runOf(String node) {
    ImportedRun run = ofTools.computeIfAbsent(node, key -> new ImportedRun());
    if (!node.isEmpty()) {
      run.host.put(RunHeader.HOST_NAME, node);
    }
    return run;
  }

  private void noteTimeOf(Path file) {
    Instant changed = Instant.ofEpochMilli(file.toFile().lastModified());
    if (changed.isAfter(newestFile)) {
      newestFile = changed;
    }
  }

  /**
   * The folder becomes the run of the tools. If there are tables, or logs of several nodes, it gets
   * a folder for each run instead, beside any that it has. Call this once.
   */
  public ImportSummary write(Path folder, Defaults defaults) throws IOException {
    refuseUnknownColumns();
    List<ImportedRun> runs = finishRuns(defaults);
    boolean oneRun = ofTables.isEmpty() && runs.size() == 1;
    Map<Path, ImportedRun> places = new LinkedHashMap<>();
    for (ImportedRun run : runs) {
      places.put(oneRun ? folder : placeFor(run, folder, places), run);
    }
    OutputFolder outputFolder = new OutputFolder(folder, fingerprint(folder, defaults));
    if (!outputFolder.wasBeingFilled()) {
      if (oneRun && !outputFolder.isEmpty()) {
        throw new BadInputException(folder + " is not empty; choose another --out");
      }
      if (!oneRun) {
        refuseTaken(folder, places.keySet());
      }
    }
    List<OutputFolder.Part> parts = new ArrayList<>();
    places.forEach(
        (place, run) -> {
          int order = parts.size();
          Path name = folder.relativize(place);
          parts.add(
              root -> run.write(root.resolve(name), order, defaults.version(), defaults.command()));
        });
    outputFolder.fill(parts);
    runs.stream()
        .flatMap(run -> run.whyIncomplete().stream())
        .limit(MAX_WARNINGS)
        .forEach(why -> messages.accept(why + " The run cannot pass."));
    return new ImportSummary(
        folder.toAbsolutePath().normalize().toString(),
        false,
        runs.size(),
        runs.stream().mapToLong(ImportedRun::trials).sum());
  }

  private void refuseUnknownColumns() {
    for (String name : options.columns().toList()) {
      if (columns.isEmpty()) {
        throw new BadInputException(
            BadInputException.quote(name) + " names a column, and none of these files is a table");
      }
      if (!columns.contains(ImportedRun.nameOf(name))) {
        throw BadInputException.unknown("column", name, columns);
      }
    }
  }

  private List<ImportedRun> finishRuns(Defaults defaults) {
    logs.addTo(this::runOf);
    List<ImportedRun> runs = new ArrayList<>(ofTables);
    for (ImportedRun run : ofTools.values()) {
      run.started =
          defaults.time() != null
              ? new CellTimes(List.of(), options.dayFirst()).parse(defaults.time())
              : Objects.requireNonNullElse(run.started, newestFile);
      runs.add(run);
    }
    if (runs.size() > MAX_RUNS) {
      throw new BadInputException(
          "at most " + Formats.count(MAX_RUNS, "run") + " can be imported at once");
    }
    for (ImportedRun run : runs) {
      run.host.putIfAbsent(RunHeader.HOST_NAME, defaults.node());
      defaults.labels().forEach(run.labels::putIfAbsent);
    }
    return runs;
  }

  private static void refuseTaken(Path folder, Set<Path> places) {
    if (Files.exists(folder.resolve(RunFolder.HEADER_FILE))) {
      throw new BadInputException(folder + " is itself a run; choose another --out");
    }
    for (Path place : places) {
      if (Files.exists(place, LinkOption.NOFOLLOW_LINKS)) {
        throw new BadInputException(place + " already exists; choose another --out");
      }
    }
  }

  private String fingerprint(Path folder, Defaults defaults) {
    List<Object> all =
        Arrays.asList(
            folder.toAbsolutePath().normalize(),
            inputs,
            options,
            defaults.node(),
            defaults.time(),
            defaults.labels());
    return hashOf(all.toString()).toString();
  }

  private static UUID hashOf(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  private static Path placeFor(ImportedRun run, Path folder, Map<Path, ImportedRun> taken) {
    String node =
        StringUtils.left(requireNonNull(run.host.get(RunHeader.HOST_NAME)), 64)
            .replaceAll("[^\\w.-]", "_");
    String name =
        run.started == null
            ? String.format(Locale.ROOT, "%05d-%s", taken.size(), node)
            : Folders.name(run.started, node);
    return folder.resolve(
        taken.containsKey(folder.resolve(name)) ? name + "-" + taken.size() : name);
  }
}
