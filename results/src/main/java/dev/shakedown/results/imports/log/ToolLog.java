package dev.shakedown.results.imports.log;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds the tests of OSU, nccl-tests and nbody in a job's log, and assigns the log's failure
 * messages to them. Tests may follow one another, or be interleaved if prefixes tell them apart.
 * Every text here must have been through {@link LogLineReader#withoutControlCodes}.
 */
public final class ToolLog {
  private static final Pattern TOOL_START =
      Pattern.compile(String.join("|", OsuParser.START, NcclParser.START, NbodyParser.START));

  /** Finds the node in "pdsh@login: gpu07: ssh exited with exit code 1". */
  private static final Pattern FAILED_NODE = Pattern.compile("([\\w.-]+): (?:ssh )?exited with ");

  /** Finds the task in "srun: error: gpu07: task 2: Bus error". */
  private static final Pattern FAILED_TASK = Pattern.compile("error: \\S+ tasks? (\\d{1,7})\\b");

  /** These programs start their messages with their own name, as in "srun: ", which is no node. */
  private static final Pattern NOT_A_NODE =
      Pattern.compile(
          "(?i)|srun|slurmstepd.*|mpirun|mpiexec|prterun|clush|timeout|(?:ba)?sh|error");

  private final List<LoggedTest> tests = new ArrayList<>();

  /** While failures are being assigned, this has the test that each source began last. */
  private final Map<LogLine.Source, LoggedTest> currentTests = new LinkedHashMap<>();

  private ToolLog() {}

  public static boolean recognises(String text) {
    return TOOL_START.matcher(text).find();
  }

  /** Returns the first line that reports a failure, for a log in which no tool started. */
  public static Optional<LogLine> firstFailure(String text) {
    return LogLineReader.read(text, TOOL_START).stream()
        .filter(line -> FailureMessage.findIn(line.text()) != null)
        .findFirst();
  }

  /** Returns the tests in the order in which they began. */
  static List<LoggedTest> read(String text) {
    List<LogLine> lines = LogLineReader.read(text, TOOL_START);
    Map<LogLine.Source, List<LogLine>> bySource = new LinkedHashMap<>();
    for (LogLine line : lines) {
      bySource.computeIfAbsent(line.source(), source -> new ArrayList<>()).add(line);
    }
    ToolLog log = new ToolLog();
    bySource.values().forEach(log::readSource);
    log.tests.sort(Comparator.comparingInt(test -> test.firstLine.number()));
    if (!log.tests.isEmpty()) {
      log.assignFailures(lines);
    }
    return log.tests;
  }

  /** Reads the lines of one process. They belong to a tool until another tool starts. */
  private void readSource(List<LogLine> lines) {
    ToolParser parser = line -> {}; // The lines before the first tool are skipped.
    List<OsuCommand> commands = new ArrayList<>();
    for (LogLine line : lines) {
      OsuCommand.parse(line.text()).ifPresent(commands::add);
      int testsBefore = tests.size();
      ToolParser nextParser = parserFor(line, parser);
      if (!nextParser.equals(parser)) {
        parser.finish();
        parser = nextParser;
      }
      parser.read(line);
      if (OsuParser.startsAt(line)) {
        // If several commands came before a title, it is not known which of them printed it.
        if (commands.size() == 1 && tests.size() > testsBefore) {
          OsuParser.applyCommand(commands.get(0), tests.get(tests.size() - 1));
        }
        commands.clear();
      }
    }
    parser.finish();
  }

  private ToolParser parserFor(LogLine line, ToolParser current) {
    if (OsuParser.startsAt(line) && !(current instanceof OsuParser)) {
      return new OsuParser(tests);
    }
    if (NcclParser.startsAt(line) && !(current instanceof NcclParser)) {
      return new NcclParser(tests);
    }
    if (NbodyParser.startsAt(line) && !(current instanceof NbodyParser)) {
      return new NbodyParser(tests);
    }
    return current;
  }

  private void assignFailures(List<LogLine> lines) {
    // A failure before any test goes to the first test, because a job's streams are not in step.
    tests.forEach(test -> currentTests.putIfAbsent(test.firstLine.source(), test));
    Set<String> nodes =
        currentTests.keySet().stream().map(LogLine.Source::node).collect(Collectors.toSet());
    Queue<LoggedTest> upcoming = new ArrayDeque<>(tests);
    Map<String, LoggedTest> neverStarted = new HashMap<>();
    for (LogLine line : lines) {
      while (!upcoming.isEmpty() && hasStarted(upcoming.element(), line)) {
        LoggedTest test = upcoming.remove();
        currentTests.put(test.firstLine.source(), test);
      }
      FailureMessage message = FailureMessage.findIn(line.text());
      if (message == null) {
        continue;
      }
      LoggedTest.Failure failure = new LoggedTest.Failure(message, line);
      LogLine.Source failed = failedSourceOf(line);
      boolean isNodeWithoutTest =
          nodes.size() > 1
              && !nodes.contains(failed.node())
              && !NOT_A_NODE.matcher(failed.node()).matches();
      if (isNodeWithoutTest) {
        neverStarted
            .computeIfAbsent(failed.node(), node -> addEmptyTest(node, line))
            .addFailure(failure);
      } else {
        testsOf(failed).forEach(test -> test.addFailure(failure));
      }
    }
  }

  /** If a test starts in the middle of a line, the text before it belongs to the previous test. */
  private static boolean hasStarted(LoggedTest test, LogLine line) {
    return test.firstLine.number() < line.number() || test.firstLine.equals(line);
  }

  /** Adds a test for a node that failed before it printed anything of what the others ran. */
  private LoggedTest addEmptyTest(String node, LogLine line) {
    LogLine firstLine = new LogLine(line.number(), new LogLine.Source(node, 0), line.text(), true);
    LoggedTest test = new LoggedTest(tests.get(0).tool, tests.get(0).scenario, firstLine);
    tests.add(test);
    return test;
  }

  /** A launcher's message may be about another process than the one that printed it. */
  private static LogLine.Source failedSourceOf(LogLine line) {
    Matcher node = FAILED_NODE.matcher(line.text());
    Matcher task = FAILED_TASK.matcher(line.text());
    return new LogLine.Source(
        node.find() ? node.group(1) : line.source().node(),
        task.find() ? Integer.parseInt(task.group(1)) : line.source().task());
  }

  /** If a failure could belong to several tests, it goes to those that did not finish. */
  private List<LoggedTest> testsOf(LogLine.Source source) {
    LoggedTest ownTest = currentTests.get(source);
    if (ownTest != null && source.task() != 0) {
      return List.of(ownTest);
    }
    List<LoggedTest> candidates =
        currentTests.values().stream()
            .filter(test -> test.firstLine.source().node().equals(source.node()))
            .toList();
    if (candidates.isEmpty()) {
      candidates = List.copyOf(currentTests.values());
    }
    List<LoggedTest> unfinished =
        candidates.stream().filter(test -> test.whyIncomplete() != null).toList();
    return unfinished.isEmpty() ? candidates : unfinished;
  }
}
