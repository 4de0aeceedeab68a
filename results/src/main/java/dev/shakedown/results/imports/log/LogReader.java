package dev.shakedown.results.imports.log;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/** Makes trials of the tests in all the logs of one command. */
public final class LogReader {
  private static final int MAX_QUOTE_LENGTH = 240;

  private final List<Entry> entries = new ArrayList<>();

  /** The node is empty unless the test's log is of several nodes. */
  private record Entry(String file, String node, LoggedTest test) {}

  /** Tests that a launcher ran on several nodes, or as several tasks, are never averaged. */
  public void add(String file, List<LoggedTest> tests) {
    Map<String, Set<Integer>> tasksByNode = new HashMap<>();
    for (LoggedTest test : tests) {
      LogLine.Source source = test.start.source();
      tasksByNode.computeIfAbsent(source.node(), node -> new HashSet<>()).add(source.task());
    }
    for (LoggedTest test : tests) {
      LogLine.Source source = test.start.source();
      if (tasksByNode.getOrDefault(source.node(), Set.of()).size() > 1) {
        test.settings.put("task", Integer.toString(source.task()));
      }
      entries.add(new Entry(file, tasksByNode.size() > 1 ? source.node() : "", test));
    }
  }

  /** The function gives the run of a node, whose name is empty if the log does not say. */
  public void addTo(Function<String, ImportedRun> runOf) {
    leaveOutUsualSettings();
    refuseMixedCollectives();
    doubtShorterTables();
    for (Entry entry : entries) {
      ImportedRun run = runOf.apply(entry.node());
      addRows(entry.test(), run);
      addEnding(entry, run);
    }
  }

  /**
   * Older releases of the tools do not print all their settings. Without those that have the usual
   * value, their results match those of newer ones.
   */
  private void leaveOutUsualSettings() {
    Set<List<String>> changed = new HashSet<>();
    for (Entry entry : entries) {
      LoggedTest test = entry.test();
      usualSettings(test)
          .forEach(
              (axis, usual) -> {
                if (!test.settings.getOrDefault(axis, usual).equals(usual)) {
                  changed.add(List.of(test.scenario, axis));
                }
              });
    }
    for (Entry entry : entries) {
      LoggedTest test = entry.test();
      for (String axis : usualSettings(test).keySet()) {
        if (!changed.contains(List.of(test.scenario, axis))) {
          test.settings.remove(axis);
        }
      }
    }
  }

  private static Map<String, String> usualSettings(LoggedTest test) {
    return switch (test.tool) {
      case OSU -> OsuParser.USUAL;
      case NCCL -> NcclParser.USUAL;
      case NBODY -> NbodyParser.USUAL;
    };
  }

  private void refuseMixedCollectives() {
    Map<PointKey, String> counts = new HashMap<>();
    for (Entry entry : entries) {
      LoggedTest test = entry.test();
      for (Map.Entry<Map<String, String>, String> row : test.elementCounts.entrySet()) {
        String earlier = counts.putIfAbsent(subjectOf(test, row.getKey()), row.getValue());
        if (earlier != null
            && !earlier.equals(row.getValue())
            && test.scenario.equals(NcclParser.UNNAMED)) {
          throw new BadInputException(
              entry.file()
                  + ": the test at line "
                  + test.start.number()
                  + " is of another collective than an earlier one, and the logs do not name them;"
                  + " import each collective by itself");
        }
      }
    }
  }

  /** OSU prints nothing after its last row, but a repeat of the test shows how far it should go. */
  private void doubtShorterTables() {
    Map<List<Object>, Long> furthest = new HashMap<>();
    List<LoggedTest> tables =
        entries.stream()
            .map(Entry::test)
            .filter(test -> test.tool == LoggedTest.Tool.OSU && OsuParser.lastBytes(test) >= 0)
            .toList();
    tables.forEach(
        table -> furthest.merge(repeatKey(table), OsuParser.lastBytes(table), Math::max));
    for (LoggedTest table : tables) {
      long own = OsuParser.lastBytes(table);
      long others = furthest.getOrDefault(repeatKey(table), own);
      if (own < others && table.askedBytes < 0) {
        table.doubt(
            "ends at the size "
                + Sizes.format(own)
                + ", and another table of the same test goes on to "
                + Sizes.format(others));
      }
    }
  }

  private static List<Object> repeatKey(LoggedTest table) {
    Map<String, String> settings = new HashMap<>(table.settings);
    settings.remove("task");
    return List.of(table.scenario, settings, table.rows.get(0).params());
  }

  private static void addRows(LoggedTest test, ImportedRun run) {
    run.host.putAll(test.inventory);
    for (LoggedTest.Row row : test.rows) {
      PointKey pointKey = subjectOf(test, row.params());
      if (row.wrong()) {
        run.addFailed(
            test.tool.title,
            pointKey,
            Fault.of(
                Outcome.WRONG, "the validation of " + test.tool.title + " found wrong values"));
      } else {
        run.add(test.tool.title, pointKey, row.metrics());
      }
    }
  }

  private static void addEnding(Entry entry, ImportedRun run) {
    LoggedTest test = entry.test();
    String name = entry.file() + ": " + test.scenario;
    LoggedTest.Failure failure = test.failure();
    String incomplete = test.whyIncomplete();
    if (failure != null) {
      String said =
          StringUtils.abbreviate(
              StringUtils.normalizeSpace(Formats.line(failure.line().text())), MAX_QUOTE_LENGTH);
      String where = "line " + failure.line().number();
      addFailure(test, failure.sign(), said, where + " of " + entry.file(), run);
      run.incomplete(
          name
              + " did not end well; "
              + where
              + (said.isEmpty() ? " holds NUL bytes." : " says \"" + said + "\"."));
    } else if (incomplete != null) {
      run.incomplete(name + " " + incomplete + ".");
    } else if (test.rows.stream().anyMatch(LoggedTest.Row::wrong)) {
      run.incomplete(name + " failed its own validation.");
    } else if (test.tool == LoggedTest.Tool.OSU && OsuParser.endsEarly(test)) {
      run.caveat(
          test.scenario,
          "A table ends at the size "
              + Sizes.format(OsuParser.lastBytes(test))
              + ". OSU prints nothing after its last row, so check that its -m option asked"
              + " for no more.");
    }
    if (test.rows.isEmpty()) {
      run.expect(test.tool.title, test.scenario);
    }
  }

  /** The failed trial goes to the row that was being measured, or else to the last row. */
  private static void addFailure(
      LoggedTest test, FailureMessage sign, String said, String where, ImportedRun run) {
    Outcome outcome = sign.outcome();
    boolean explainedByRow =
        sign.rank() != FailureMessage.Rank.CAUSE
            && test.rows.stream().anyMatch(LoggedTest.Row::wrong);
    if (outcome == null || explainedByRow) {
      return;
    }
    Map<String, String> params = Map.of();
    String when = "before its first row";
    if (test.unfinishedRow != null) {
      params = test.unfinishedRow;
      when = "during this row";
    } else if (!test.rows.isEmpty()) {
      params = test.lastRow().params();
      when = "after this row";
    }
    run.addFailed(
        test.tool.title,
        subjectOf(test, params),
        new Fault(
            outcome,
            Fault.of(outcome, said).signature(),
            when + ", " + where + " says \"" + said + "\""));
  }

  private static PointKey subjectOf(LoggedTest test, Map<String, String> ofRow) {
    Map<String, String> params = new LinkedHashMap<>();
    if (test.tool == LoggedTest.Tool.OSU) {
      params.putAll(test.settings);
    }
    params.putAll(ofRow);
    params.putAll(test.settings);
    return new PointKey(test.scenario, params);
  }
}
