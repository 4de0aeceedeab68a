package dev.shakedown.results.imports;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.folder.FolderNames;
import dev.shakedown.results.imports.jmh.JmhCsvReader;
import dev.shakedown.results.imports.jmh.JmhJsonReader;
import dev.shakedown.results.imports.log.LogLine;
import dev.shakedown.results.imports.log.LogLineReader;
import dev.shakedown.results.imports.log.LogReader;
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
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Turns other tools' result files into run folders. Every file is read before any run is written,
 * so bad input leaves nothing behind. A file's format is recognised by its content.
 */
public final class Importer {
  private static final int MAX_FILE_BYTES = 64 << 20;
  private static final int MAX_RUNS = 100_000;
  private static final int MAX_WARNINGS = 20;
  private static final int MAX_NODE_NAME_LENGTH = 64;

  /** Matches a line such as "```csv", which surrounds text that was copied from a ticket. */
  private static final Pattern CODE_FENCE = Pattern.compile("(?m)^```\\w{0,20}$");

  private final TableOptions options;
  private final Consumer<String> warnings;
  private final LogReader logs = new LogReader();

  /** All the tools' results from one node make one run. The key is empty if no node is named. */
  private final Map<String, ImportedRun> toolRunsByNode = new LinkedHashMap<>();

  private final List<ImportedRun> tableRuns = new ArrayList<>();
  private final Set<String> tableColumns = new LinkedHashSet<>();
  private final List<UUID> fileHashes = new ArrayList<>();
  private Instant newestToolFileTime = Instant.EPOCH;

  /** The values that a run gets from the command line, where its source gives none. */
  public record Defaults(
      String node,
      @Nullable String time,
      Map<String, String> labels,
      String version,
      List<String> command) {}

  /** Says what was written. It is the JSON output of {@code import}. */
  public record ImportSummary(String folder, boolean emulated, int runs, long trials) {}

  public Importer(TableOptions options, Consumer<String> warnings) {
    this.options = options;
    this.warnings = warnings;
  }

  public void read(Path file) {
    String raw = TextFile.readVisible(file, MAX_FILE_BYTES);
    String text = CODE_FENCE.matcher(LogLineReader.withoutControlCodes(raw)).replaceAll("");
    fileHashes.add(hashOf(text));
    try {
      if (text.isBlank()) {
        throw new BadInputException("the file is empty");
      } else if (ToolLog.recognises(text)) {
        noteToolFile(file, logs.read(file.toString(), text));
      } else if (raw.contains("\0")) {
        throw new BadInputException(
            "the file is not text; if it is a spreadsheet, save it as CSV first");
      } else if (JmhJsonReader.recognises(text)) {
        readToolFile(file, run -> JmhJsonReader.read(file.toString(), text, run));
      } else if (HistogramLogReader.recognises(text)) {
        readToolFile(file, run -> HistogramLogReader.read(text, run));
      } else {
        readCsv(file, text);
      }
    } catch (BadInputException e) {
      throw e.at(file.toString());
    }
  }

  private void readToolFile(Path file, Consumer<ImportedRun> reader) {
    ImportedRun run = toolRunOf("");
    int trialsBefore = run.trialCount();
    reader.accept(run);
    noteToolFile(file, run.trialCount() - trialsBefore);
  }

  private void noteToolFile(Path file, int resultCount) {
    if (resultCount == 0) {
      throw new BadInputException("the file has no results");
    }
    Instant modified = Instant.ofEpochMilli(file.toFile().lastModified());
    if (modified.isAfter(newestToolFileTime)) {
      newestToolFileTime = modified;
    }
  }

  private void readCsv(Path file, String text) {
    Consumer<String> fileWarnings = warning -> warnings.accept(file + ": " + warning);
    CsvTable table = parseCsv(text);
    if (JmhCsvReader.recognises(table)) {
      readToolFile(file, run -> JmhCsvReader.read(text, table, options.decimalMark(), run));
      fileWarnings.accept(
          "JMH's CSV does not list the forks, so each row counts as one trial; run JMH with -rf"
              + " json to get a trial for each fork");
      return;
    }
    if (JmhCsvReader.hasJmhColumns(table)) {
      fileWarnings.accept(
          "the file has columns that JMH does not write, so it is read as a plain table and its"
              + " units are not converted");
    }
    tableColumns.addAll(table.columnNames());
    tableRuns.addAll(TableReader.read(table, options, fileWarnings));
  }

  /** A file that is not a table may be the log of a job that died before its tool started. */
  private static CsvTable parseCsv(String text) {
    try {
      return CsvTable.parse(text);
    } catch (BadInputException notATable) {
      LogLine failure = ToolLog.firstFailure(text).orElseThrow(() -> notATable);
      throw new BadInputException(
          "the file has no results, and line %d shows that the job failed or was stopped: %s"
              .formatted(failure.number(), BadInputException.quote(failure.text())),
          notATable);
    }
  }

  private ImportedRun toolRunOf(String node) {
    return toolRunsByNode.computeIfAbsent(node, ImportedRun::new);
  }

  /**
   * Writes all that was read, and may be called only once. The results of tools on one node become
   * the run {@code folder}. Tables, and logs of several nodes, become runs inside that folder,
   * beside any that it already has.
   */
  public ImportSummary write(Path folder, Defaults defaults) throws IOException {
    requireKnownColumns();
    List<ImportedRun> runs = finishRuns(defaults);
    OutputFolder output = new OutputFolder(folder, fingerprint(folder, defaults));
    Map<String, ImportedRun> runsByName;
    if (tableRuns.isEmpty() && runs.size() == 1) {
      runsByName = Map.of("", runs.get(0));
      output.requireEmpty();
    } else {
      runsByName = byFolderName(runs);
      output.requireRoomFor(runsByName.keySet());
    }

    List<OutputFolder.RunWriting> writings = new ArrayList<>();
    runsByName.forEach(
        (name, run) -> {
          int position = writings.size();
          writings.add(
              root ->
                  run.write(root.resolve(name), position, defaults.version(), defaults.command()));
        });
    output.write(writings);

    runs.stream()
        .flatMap(run -> run.whyIncomplete().stream())
        .limit(MAX_WARNINGS)
        .forEach(reason -> warnings.accept(reason + " The imported run cannot pass."));
    long trials = runs.stream().mapToLong(ImportedRun::trialCount).sum();
    return new ImportSummary(
        folder.toAbsolutePath().normalize().toString(), false, runs.size(), trials);
  }

  private void requireKnownColumns() {
    for (String name : options.namedColumns()) {
      if (tableColumns.isEmpty()) {
        throw new BadInputException(
            "an option names the column %s, but none of these files is a table"
                .formatted(BadInputException.quote(name)));
      }
      if (!tableColumns.contains(ImportedRun.normalizeName(name))) {
        throw BadInputException.unknown("column", name, tableColumns);
      }
    }
  }

  private List<ImportedRun> finishRuns(Defaults defaults) {
    logs.addTrialsTo(this::toolRunOf);
    List<ImportedRun> runs = new ArrayList<>(tableRuns);
    for (ImportedRun run : toolRunsByNode.values()) {
      if (defaults.time() != null) {
        run.started = parseTimeOption(defaults.time());
      } else if (run.started == null) {
        run.started = newestToolFileTime;
      }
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

  private Instant parseTimeOption(String time) {
    try {
      return new CellTimes(List.of(), options.dayFirst()).parse(time);
    } catch (BadInputException e) {
      throw e.at("--time");
    }
  }

  /** Names each run by its time and node. A run with no time is numbered instead. */
  private static Map<String, ImportedRun> byFolderName(List<ImportedRun> runs) {
    Map<String, ImportedRun> named = new LinkedHashMap<>();
    for (ImportedRun run : runs) {
      String host = requireNonNull(run.host.get(RunHeader.HOST_NAME));
      String node = StringUtils.left(host, MAX_NODE_NAME_LENGTH).replaceAll("[^\\w.-]", "_");
      String name =
          run.started == null
              ? String.format(Locale.ROOT, "%05d-%s", named.size(), node)
              : FolderNames.name(run.started, node);
      named.put(named.containsKey(name) ? name + "-" + named.size() : name, run);
    }
    return named;
  }

  /** Returns a text that is the same for any two imports that would write the same runs. */
  private String fingerprint(Path folder, Defaults defaults) {
    List<Object> inputs =
        Arrays.asList(
            folder.toAbsolutePath().normalize(),
            fileHashes,
            options,
            defaults.node(),
            defaults.time(),
            defaults.labels());
    return hashOf(inputs.toString()).toString();
  }

  private static UUID hashOf(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8));
  }
}
