package dev.shakedown.results.imports.log;

import dev.shakedown.results.imports.run.ImportedRun;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The output of nccl-tests: a few comments, one table, and two closing lines. */
final class NcclParser implements ToolParser {
  private static final String HEADING =
      "(?i:#[ \\t]*size[ \\t]+count[ \\t]+type[ \\t].{0,40}algbw[ \\t]+busbw)";

  private static final String RANK_LINE = "#[ \\t]*Rank +\\d{1,9} +(?:Group|Pid) ";

  /** In the order in which they come. Older releases lack the first two. */
  private static final List<String> OPENING =
      List.of(
          "#[ \\t]*nccl-tests version ",
          "#[ \\t]*Collective test starting: *",
          "#[ \\t]*nThread +\\d+ +nGpus ",
          RANK_LINE,
          HEADING);

  /** The scenario of a log that does not name its collective. */
  static final String UNNAMED = "nccl";

  static final String START = String.join("|", OPENING);

  /** The settings that a test has unless options change them. */
  static final Map<String, String> USUAL = Map.of("graph", "0", "agg_iters", "1");

  private static final List<Pattern> OPENING_LINES =
      OPENING.stream().map(Pattern::compile).toList();
  private static final Pattern COLLECTIVE =
      Pattern.compile("Collective test starting: *(?:\\S*/)?(\\w+?)(?:_perf)?$");
  private static final Pattern SETTING = Pattern.compile(" (graph|agg iters): (\\d+)");
  private static final Pattern RANK = Pattern.compile("#\\s*Rank +(\\d{1,9}) ");
  private static final Pattern END = Pattern.compile("#\\s*Avg bus bandwidth\\s*:\\s*\\S");

  private final List<LoggedTest> tests;

  private @Nullable LoggedTest test;
  private int lastOpening;
  private List<String> columns = List.of();
  private @Nullable NcclRow row;

  NcclParser(List<LoggedTest> tests) {
    this.tests = tests;
  }

  static boolean startsAt(LogLine line) {
    return openingOf(line) >= 0;
  }

  private static int openingOf(LogLine line) {
    for (int i = 0; i < OPENING_LINES.size(); i++) {
      if (OPENING_LINES.get(i).matcher(line.text()).lookingAt()) {
        return i;
      }
    }
    return -1;
  }

  @Override
  public void take(LogLine line) {
    int opening = openingOf(line);
    boolean isFurtherRank = opening == lastOpening && opening == OPENING.indexOf(RANK_LINE);
    boolean beginsAgain = opening >= 0 && opening <= lastOpening && !isFurtherRank;
    if (test == null || beginsAgain) {
      test = new LoggedTest(LoggedTest.Tool.NCCL, UNNAMED, line);
      tests.add(test);
      columns = List.of();
      row = null;
    }
    if (opening >= 0) {
      lastOpening = opening;
    }
    if (line.text().startsWith("#")) {
      takeComment(test, line, opening == OPENING.indexOf(HEADING));
    } else if (!columns.isEmpty() && !test.sawEnd) {
      takeResults(test, line);
    }
  }

  private void takeComment(LoggedTest current, LogLine line, boolean isHeading) {
    String text = line.text();
    Matcher collective = COLLECTIVE.matcher(text);
    Matcher rank = RANK.matcher(text);
    if (isHeading) {
      columns = List.of(text.substring(1).strip().toLowerCase(Locale.ROOT).split("\\s+", -1));
      if (columns.contains("cputime")) {
        current.settings.put("clock", "cpu");
      }
    } else if (collective.find()) {
      current.scenario = "nccl." + collective.group(1);
    } else if (rank.lookingAt()) {
      current.settings.put("ranks", Integer.toString(Integer.parseInt(rank.group(1)) + 1));
    } else if (END.matcher(text).lookingAt()) {
      current.sawEnd = true;
      abandonRow(current);
    } else if (text.contains("nThread")) {
      SETTING
          .matcher(text)
          .results()
          .forEach(
              found -> current.settings.put(ImportedRun.nameOf(found.group(1)), found.group(2)));
    }
  }

  private void takeResults(LoggedTest current, LogLine line) {
    if (NcclRow.startsAt(line)) {
      abandonRow(current);
      row = new NcclRow(columns, line);
    } else if (row == null) {
      if (NcclRow.isRestOfOne(line)) {
        current.doubtRow(line);
      }
      return;
    } else if (!NcclRow.isRestOfOne(line)) {
      return;
    }
    NcclRow growing = row;
    growing.take(line);
    current.unfinishedRow = growing.params();
    if (growing.isWhole()) {
      row = null;
      current.unfinishedRow = null;
      if (!growing.isEmptyMessage()) {
        LoggedTest.Row result = growing.result();
        current.rows.add(result);
        current.elementCounts.put(result.params(), growing.count());
      }
    }
  }

  private void abandonRow(LoggedTest current) {
    if (row != null) {
      current.doubtRow(row.start);
      row = null;
    }
  }
}
