package dev.shakedown.results.imports.log;

import static dev.shakedown.results.text.BadInputException.quote;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.RunHeader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One execution of a benchmark tool, as a log shows it: its rows of results, and how it ended. */
final class LoggedTest {
  /** The name of the parameter for a message's size. */
  static final String BYTES = "bytes";

  final Tool tool;
  final LogLine firstLine;
  final List<Row> rows = new ArrayList<>();

  /** These are the parameters that all the rows share. */
  final Map<String, String> settings = new LinkedHashMap<>();

  /** This is what the tool printed about the host, as entries of a run's inventory. */
  final Map<String, String> inventory = new LinkedHashMap<>();

  /** For each row of nccl-tests, this has the number of elements, which differs by collective. */
  final Map<Map<String, String>, String> elementCounts = new LinkedHashMap<>();

  String scenario;

  /** This is true once the tool's closing lines have been read. OSU prints none. */
  boolean hasEnded;

  /** This is the largest size that the command asked for, or -1 if the log does not show it. */
  long requestedBytes = -1;

  /** These are the parameters of a row that the tool began to print and never finished. */
  @Nullable Map<String, String> unfinishedRow;

  private @Nullable String incompleteReason;
  private @Nullable Failure failure;

  /** The tools whose output is read. */
  enum Tool {
    OSU(
        "OSU",
        Map.of(
            "datatype", "MPI_CHAR",
            "window_size", "64",
            "window", "MPI_Win_allocate",
            "synchronization", "MPI_Win_flush")),
    NCCL("nccl-tests", Map.of("graph", "0", "agg_iters", "1")),
    NBODY("cuda-samples", Map.of("devices", "1", "memory", "video", RunHeader.GPU, "0"));

    final String title;

    @SuppressWarnings("ImmutableEnumChecker") // The maps come from Map.of.
    final Map<String, String> defaultSettings;

    Tool(String title, Map<String, String> defaultSettings) {
      this.title = title;
      this.defaultSettings = defaultSettings;
    }
  }

  /** One result. It is wrong if the tool's own validation failed. */
  record Row(
      LogLine line, Map<String, String> params, Map<Metric, Double> metrics, boolean isWrong) {}

  /** A line that says that the test failed or was stopped. */
  record Failure(FailureMessage message, LogLine line) {}

  LoggedTest(Tool tool, String scenario, LogLine firstLine) {
    this.tool = tool;
    this.scenario = scenario;
    this.firstLine = firstLine;
  }

  /** Records the first reason why rows may be missing. It completes the sentence "The test ...". */
  void markIncomplete(String reason) {
    if (incompleteReason == null) {
      incompleteReason = reason;
    }
  }

  void markDamagedRow(LogLine line) {
    markIncomplete(
        "has a cut-off or damaged row at line %d: %s"
            .formatted(line.number(), quote(line.text().replaceAll("\\s+", " "))));
  }

  /** Returns null if nothing shows that the test is incomplete. */
  @Nullable String whyIncomplete() {
    if (incompleteReason != null) {
      return incompleteReason;
    }
    if (rows.isEmpty()) {
      return "has no readable row of results";
    }
    if (tool != Tool.OSU && !hasEnded) {
      return "was cut off after line " + lastRow().line().number() + ", before its closing lines";
    }
    return null;
  }

  /** Of all the failures that it is given, the test keeps the first of the highest priority. */
  void addFailure(Failure next) {
    if (failure == null || next.message().priority().compareTo(failure.message().priority()) < 0) {
      failure = next;
    }
  }

  @Nullable Failure failure() {
    return failure;
  }

  boolean hasWrongRow() {
    return rows.stream().anyMatch(Row::isWrong);
  }

  Row lastRow() {
    return rows.get(rows.size() - 1);
  }

  /** Returns the message size in the last row, or -1 if there is none. */
  long lastBytes() {
    return rows.isEmpty() ? -1 : Long.parseLong(lastRow().params().getOrDefault(BYTES, "-1"));
  }

  /** OSU's settings come before a row's own parameters, and those of the other tools after them. */
  PointKey pointOf(Map<String, String> rowParams) {
    Map<String, String> params = new LinkedHashMap<>();
    if (tool == Tool.OSU) {
      params.putAll(settings);
    }
    params.putAll(rowParams);
    params.putAll(settings);
    return new PointKey(scenario, params);
  }
}
