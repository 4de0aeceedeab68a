package dev.shakedown.results.imports.log;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Sizes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The output of the OSU micro-benchmarks: a title, and a table for each datatype. */
final class OsuParser implements ToolParser {
  static final String START = "(?i:#[ \\t]*OSU (?:MPI )?(?<title>.{1,100}?) Test\\b)";

  /** The settings that a test has unless options change them. */
  static final Map<String, String> USUAL =
      Map.of(
          "datatype", "MPI_CHAR",
          "window_size", "64",
          "window", "MPI_Win_allocate",
          "synchronization", "MPI_Win_flush");

  /** Without {@code -m}, a collective's table goes this far unless memory is short. */
  private static final long COLLECTIVE_END_BYTES = 1 << 20;

  private static final Pattern POINT_TO_POINT =
      Pattern.compile("osu\\.(?:mpi_[a-z]+_)?(?:latency|bandwidth|bi_directional_bandwidth)");

  private static final Pattern TITLE = Pattern.compile(START);
  private static final Pattern WITHOUT_TABLE = Pattern.compile("(?i)Hello World|Init");
  private static final Pattern HEADING =
      Pattern.compile("(?i)#\\s*(?:Size\\s.*|.{0,200}\\(us\\).*)");
  private static final Pattern CUT_COMMENT =
      Pattern.compile("#\\s*(?:[OD]\\w*|OSU .*|Datatype.*)?");
  private static final Pattern BUFFERS =
      Pattern.compile(
          "(?:Send Buffer|Rank 0 Memory) on \\w+ \\((\\w+)\\) and"
              + " (?:Receive Buffer|Rank 1 Memory) on \\w+ \\((\\w+)\\)");
  private static final List<Setting> SETTINGS =
      List.of(
          new Setting("pairs", "(?i)pairs: *(\\d+)"),
          new Setting("window_size", "window size: *(\\d+)"),
          new Setting("window", "Window(?: creation)?: *(.{1,60})"),
          new Setting("synchronization", "Synchronization: *(.{1,60})"),
          new Setting("datatype", "Datatype: *(\\w+)"),
          new Setting("sender_threads", "Sender threads: *(\\d+)"),
          new Setting("receiver_threads", "Receiver threads: *(\\d+)"),
          new Setting("sender_processes", "processes in sender: *(\\d+)"),
          new Setting("receiver_processes", "processes in receiver: *(\\d+)"));

  /** A job may outlive these, so they count only after the last row of a short table. */
  private static final Pattern ERROR =
      Pattern.compile(
          "\\b(?:ERROR|FATAL)\\b|^[Ee]rror[: ]|(?i:fatal error|\\baborting\\b|timed out"
              + "|retry count exceeded|connection (?:reset|closed)|broken pipe|no space left"
              + "|closed by remote host|exit(?:ed with)?[ _]?(?:code|status)\\W{1,3}[1-9]"
              + "|non-zero (?:exit|return)|abort is already in progress|\\bcancell?ed\\b)"
              + "|##\\[error]|\\*\\*\\* .{0,200}Error \\d|job\\.exception");

  private static final Pattern WARNING = Pattern.compile("(?i)warn|\\binfo\\b|PMIX ERROR|^\\++ ");

  private final List<LoggedTest> tests;

  /** Null in the output of a program that prints no table. */
  private @Nullable LoggedTest test;

  private @Nullable OsuColumns columns;

  /** A further row would show that it was harmless. */
  private @Nullable LogLine errorSinceLastRow;

  private record Setting(String axis, Pattern pattern) {
    Setting(String axis, String regex) {
      this(axis, Pattern.compile(regex));
    }
  }

  OsuParser(List<LoggedTest> tests) {
    this.tests = tests;
  }

  static boolean startsAt(LogLine line) {
    return TITLE.matcher(line.text()).lookingAt();
  }

  /** The size in the table's last row; -1 if it has none. */
  static long lastBytes(LoggedTest table) {
    if (table.rows.isEmpty()) {
      return -1;
    }
    return Long.parseLong(table.lastRow().params().getOrDefault(LoggedTest.BYTES, "-1"));
  }

  /** Whether a further row was due, by the table's command or else by OSU's defaults. */
  static boolean endsEarly(LoggedTest table) {
    long end = COLLECTIVE_END_BYTES;
    if (table.askedBytes >= 0) {
      end = table.askedBytes;
    } else if (POINT_TO_POINT.matcher(table.scenario).matches()) {
      end = OsuCommand.POINT_TO_POINT_END_BYTES;
    }
    return lastBytes(table) >= 0 && Math.max(1, 2 * lastBytes(table)) <= end;
  }

  /** Takes the command that was echoed before the table's title. */
  static void noteCommand(LoggedTest table, OsuCommand command) {
    if (POINT_TO_POINT.matcher(table.scenario).matches()) {
      table.askedBytes = command.largestBytes().orElse(-1);
    }
  }

  @Override
  public void take(LogLine line) {
    Matcher title = TITLE.matcher(line.text());
    if (title.lookingAt()) {
      finish();
      test = null;
      if (!WITHOUT_TABLE.matcher(title.group("title")).matches()) {
        begin("osu." + ImportedRun.nameOf(title.group("title")), line);
      }
    } else if (test != null && isComment(line)) {
      takeComment(test, line);
    } else if (test != null && columns != null) {
      takeResult(test, columns, line);
    }
  }

  @Override
  public void finish() {
    if (test != null && errorSinceLastRow != null && endsEarly(test)) {
      test.doubt(
          "ends early, and an error follows at line "
              + errorSinceLastRow.number()
              + ": "
              + BadInputException.quote(errorSinceLastRow.text()));
    }
    if (test != null && test.askedBytes >= 0 && endsEarly(test)) {
      test.doubt(
          "ends at the size "
              + Sizes.format(lastBytes(test))
              + ", and its command asked for sizes up to "
              + Sizes.format(test.askedBytes));
    }
    errorSinceLastRow = null;
  }

  /** The messages of GitHub's runners start with {@code ##[}. */
  private static boolean isComment(LogLine line) {
    return line.text().startsWith("#") && !line.text().startsWith("##[");
  }

  private LoggedTest begin(String scenario, LogLine line) {
    LoggedTest next = new LoggedTest(LoggedTest.Tool.OSU, scenario, line);
    tests.add(next);
    test = next;
    columns = null;
    return next;
  }

  private void takeComment(LoggedTest before, LogLine line) {
    Map<String, String> settings = settingsIn(line.text());
    boolean isHeading = HEADING.matcher(line.text()).matches();
    if (!isHeading && settings.isEmpty()) {
      if (!line.ended() && CUT_COMMENT.matcher(line.text()).matches()) {
        before.doubt("is followed by a test that is cut off, at line " + line.number());
      }
      return;
    }
    LoggedTest current = before;
    if (columns != null) {
      finish();
      current = begin(before.scenario, line);
      current.settings.putAll(before.settings);
      current.askedBytes = before.askedBytes;
    }
    current.settings.putAll(settings);
    if (isHeading) {
      columns = new OsuColumns(line.text());
    }
  }

  private static Map<String, String> settingsIn(String comment) {
    Map<String, String> settings = new LinkedHashMap<>();
    for (Setting setting : SETTINGS) {
      Matcher found = setting.pattern().matcher(comment);
      if (found.find()) {
        settings.put(setting.axis(), found.group(1));
      }
    }
    Matcher buffers = BUFFERS.matcher(comment);
    if (buffers.find()) {
      settings.put("buffers", buffers.group(1) + "-" + buffers.group(2));
    }
    return settings;
  }

  /** After a whole table, a job's script may print numbers that are none of its sizes. */
  private static boolean isOtherNumbers(LoggedTest table, LogLine line) {
    String first = line.text().split("\\s", 2)[0];
    return first.matches("\\d{1,15}")
        && Long.parseLong(first) < lastBytes(table)
        && !endsEarly(table)
        && !Long.toString(2 * lastBytes(table)).startsWith(first)
        && table.rows.stream().noneMatch(row -> first.equals(row.params().get(LoggedTest.BYTES)));
  }

  private void takeResult(LoggedTest current, OsuColumns table, LogLine line) {
    if (isOtherNumbers(current, line)) {
      return;
    }
    LoggedTest.Row row = table.read(line);
    if (row != null) {
      current.rows.add(row);
      errorSinceLastRow = null;
    } else if (table.isPartOfRow(line, lastBytes(current))) {
      current.doubtRow(line);
    } else if (errorSinceLastRow == null
        && ERROR.matcher(line.text()).find()
        && !WARNING.matcher(line.text()).find()) {
      errorSinceLastRow = line;
    }
  }
}
