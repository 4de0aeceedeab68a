package dev.shakedown.results.imports.log;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One execution of a benchmark, as a log shows it: its rows, and how it ended. */
public final class LoggedTest {
  static final String BYTES = "bytes";

  final Tool tool;
  final LogLine start;
  final List<Row> rows = new ArrayList<>();

  /** The axes that all its rows share. */
  final Map<String, String> settings = new LinkedHashMap<>();

  /** What it says of the machine, as entries of the inventory. */
  final Map<String, String> inventory = new LinkedHashMap<>();

  /** For each row of nccl-tests, its count of elements, which differs between collectives. */
  final Map<Map<String, String>, String> elementCounts = new LinkedHashMap<>();

  String scenario;

  /** Whether the lines with which the tool ends were seen. OSU has none. */
  boolean sawEnd;

  /** The largest size that its command asked for; -1 unless the log shows that. */
  long askedBytes = -1;

  /** The axes of a row that was begun and never finished. */
  @Nullable Map<String, String> unfinishedRow;

  private @Nullable String doubt;
  private @Nullable Failure failure;

  /** The programs whose text is read. */
  enum Tool {
    OSU("OSU"),
    NCCL("nccl-tests"),
    NBODY("cuda-samples");

    final String title;

    Tool(String title) {
      this.title = title;
    }
  }

  /**
   * One result.
   *
   * @param wrong whether it failed the tool's own validation
   */
  record Row(
      LogLine line, Map<String, String> params, Map<Metric, Double> metrics, boolean wrong) {}

  /** The line that tells best why the test did not end well. */
  record Failure(FailureMessage sign, LogLine line) {}

  LoggedTest(Tool tool, String scenario, LogLine start) {
    this.tool = tool;
    this.scenario = scenario;
    this.start = start;
  }

  /** Notes why its rows may not be all that it had, as the end of a sentence about it. */
  void doubt(String why) {
    if (doubt == null) {
      doubt = why;
    }
  }

  void doubtRow(LogLine line) {
    doubt(
        "has a row that is cut off or damaged, at line "
            + line.number()
            + ": "
            + BadInputException.quote(line.text().replaceAll("\\s+", " ")));
  }

  /** Null if nothing shows that the test is incomplete. */
  @Nullable String whyIncomplete() {
    if (doubt != null) {
      return doubt;
    }
    if (rows.isEmpty()) {
      return "has no row of results that can be read";
    }
    if (tool != Tool.OSU && !sawEnd) {
      return "was cut off after line " + lastRow().line().number() + ", before its closing lines";
    }
    return null;
  }

  void fail(Failure another) {
    if (failure == null || another.sign().rank().compareTo(failure.sign().rank()) < 0) {
      failure = another;
    }
  }

  @Nullable Failure failure() {
    return failure;
  }

  Row lastRow() {
    return rows.get(rows.size() - 1);
  }
}
