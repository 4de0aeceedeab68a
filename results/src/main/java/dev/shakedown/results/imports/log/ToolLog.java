package dev.shakedown.results.imports.log;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A job's log with the output of OSU, nccl-tests or nbody in it. It may hold many tests, one after
 * another, or mixed together if a prefix tells their lines apart.
 */
public final class ToolLog {
  private static final Pattern TOOL_START =
      Pattern.compile(String.join("|", OsuParser.START, NcclParser.START, NbodyParser.START));

  /** Messages of a launcher that say which node or task they are about. */
  private static final Pattern ABOUT_NODE = Pattern.compile("([\\w.-]+): (?:ssh )?exited with ");

  private static final Pattern ABOUT_TASK = Pattern.compile("error: \\S+ tasks? (\\d{1,7})\\b");

  /** These programs begin their own messages as pdsh begins a node's lines. */
  private static final Pattern NOT_A_NODE =
      Pattern.compile(
          "(?i)|srun|slurmstepd.*|mpirun|mpiexec|prterun|clush|timeout|(?:ba)?sh|error");

  private final List<LoggedTest> tests = new ArrayList<>();

  /** For each source, the test that it had begun last. */
  private final Map<LogLine.Source, LoggedTest> latest = new LinkedHashMap<>();

  private ToolLog() {}

  /** The text has been through {@link LogLineReader#visible}. */
  public static boolean recognises(String text) {
    return TOOL_START.matcher(text).find();
  }

  /** The tests in the order in which they began. */
  public static List<LoggedTest> read(String text) {
    List<LogLine> lines = LogLineReader.of(text, TOOL_START);
    Map<LogLine.Source, List<LogLine>> bySource =
        lines.stream()
            .collect(
                Collectors.groupingBy(LogLine::source, LinkedHashMap::new, Collectors.toList()));
    ToolLog log = new ToolLog();
    bySource.values().forEach(log::readSource);
    log.tests.sort(Comparator.comparingInt(test -> test.start.number()));
    if (!log.tests.isEmpty()) {
      log.assignFailures(lines);
    }
    return log.tests;
  }

  /** The first line that tells of a failure, for a log in which no tool got as far as to start. */
  public static Optional<LogLine> firstFailure(String text) {
    return LogLineReader.of(text, TOOL_START).stream()
        .filter(line -> FailureMessage.in(line.text()).isPresent())
        .findFirst();
  }

  /** A tool's lines last until another tool starts. */
  private void readSource(List<LogLine> lines) {
    ToolParser reader = null;
    List<OsuCommand> commands = new ArrayList<>();
    for (LogLine line : lines) {
      OsuCommand command = OsuCommand.in(line);
      if (command != null) {
        commands.add(command);
      }
      int testsBefore = tests.size();
      ToolParser before = reader;
      if (OsuParser.startsAt(line) && !(reader instanceof OsuParser)) {
        reader = new OsuParser(tests);
      } else if (NcclParser.startsAt(line) && !(reader instanceof NcclParser)) {
        reader = new NcclParser(tests);
      } else if (NbodyParser.startsAt(line) && !(reader instanceof NbodyParser)) {
        reader = new NbodyParser(tests);
      }
      if (before != null && !before.equals(reader)) {
        before.finish();
      }
      if (reader != null) {
        reader.take(line);
      }
      if (OsuParser.startsAt(line)) {
        // With several commands before a title, it is not known which of them printed it.
        if (commands.size() == 1 && tests.size() > testsBefore) {
          OsuParser.noteCommand(tests.get(tests.size() - 1), commands.get(0));
        }
        commands.clear();
      }
    }
    if (reader != null) {
      reader.finish();
    }
  }

  private void assignFailures(List<LogLine> lines) {
    List<LoggedTest> begun = List.copyOf(tests);
    // A failure before any test goes to the first, since the streams of a job are not in step.
    begun.forEach(test -> latest.putIfAbsent(test.start.source(), test));
    Set<String> nodes =
        begun.stream().map(test -> test.start.source().node()).collect(Collectors.toSet());
    Map<String, LoggedTest> neverBegun = new HashMap<>();
    int next = 0;
    for (LogLine line : lines) {
      for (; next < begun.size() && hasBegun(begun.get(next), line); next++) {
        latest.put(begun.get(next).start.source(), begun.get(next));
      }
      Optional<FailureMessage> sign = FailureMessage.in(line.text());
      if (sign.isEmpty()) {
        continue;
      }
      LoggedTest.Failure failure = new LoggedTest.Failure(sign.get(), line);
      LogLine.Source about = sourceMeantBy(line);
      if (nodes.size() > 1
          && !nodes.contains(about.node())
          && !NOT_A_NODE.matcher(about.node()).matches()) {
        neverBegun
            .computeIfAbsent(about.node(), node -> addLike(begun.get(0), node, line))
            .fail(failure);
      } else {
        testsOf(about).forEach(test -> test.fail(failure));
      }
    }
  }

  /** A line that was torn belongs to the test before the one that starts in it. */
  private static boolean hasBegun(LoggedTest test, LogLine now) {
    return test.start.number() < now.number() || test.start.equals(now);
  }

  /** For a node that failed before it printed anything of the test that the others ran. */
  private LoggedTest addLike(LoggedTest other, String node, LogLine line) {
    LogLine start = new LogLine(line.number(), new LogLine.Source(node, 0), line.text(), true);
    LoggedTest test = new LoggedTest(other.tool, other.scenario, start);
    tests.add(test);
    return test;
  }

  private static LogLine.Source sourceMeantBy(LogLine line) {
    Matcher node = ABOUT_NODE.matcher(line.text());
    Matcher task = ABOUT_TASK.matcher(line.text());
    return new LogLine.Source(
        node.find() ? node.group(1) : line.source().node(),
        task.find() ? Integer.parseInt(task.group(1)) : line.source().task());
  }

  /** Where a message does not say whose it is, it is about the tests that did not finish. */
  private List<LoggedTest> testsOf(LogLine.Source source) {
    LoggedTest own = latest.get(source);
    if (own != null && source.task() != 0) {
      return List.of(own);
    }
    List<LoggedTest> candidates =
        latest.values().stream()
            .filter(test -> test.start.source().node().equals(source.node()))
            .toList();
    if (candidates.isEmpty()) {
      candidates = List.copyOf(latest.values());
    }
    List<LoggedTest> unfinished =
        candidates.stream().filter(test -> test.whyIncomplete() != null).toList();
    return unfinished.isEmpty() ? candidates : unfinished;
  }
}
