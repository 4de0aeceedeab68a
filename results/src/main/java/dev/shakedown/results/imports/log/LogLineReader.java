package dev.shakedown.results.imports.log;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recovers the lines that programs printed from a log that launchers and terminals have altered.
 */
public final class LogLineReader {
  private static final int MAX_LINE_LENGTH = 1 << 20;

  /** Nothing more is joined to an unfinished line that is longer than this. */
  private static final int MAX_JOINED_LENGTH = 1 << 14;

  /**
   * Matches terminal codes such as "ESC[32;1m", also where {@code cat -v} has written ESC as "^[".
   * It also matches the few NUL bytes that Open MPI 5 puts in its messages. A long run of them is
   * kept, because it shows that the file is damaged.
   */
  private static final Pattern CONTROL_CODE =
      Pattern.compile(
          "(?:\\e|\\^\\[)(?:\\[[0-?]{0,40}[@-~]|\\(B|][^\\a\\n]{0,200}\\a)"
              + "|(?<!\\x00)\\x00{1,15}(?!\\x00)");

  /** {@code dshbak} and {@code clush -b} print a node's name between two such lines of dashes. */
  private static final Pattern DASHES = Pattern.compile("-{15,16}");

  private static final Pattern NODE_NAME = Pattern.compile("\\w[\\w.-]{0,99}");

  private final List<LogLine> lines = new ArrayList<>();

  /** For each channel whose last line has not ended yet, this has that line's index. */
  private final Map<Channel, Integer> unfinished = new HashMap<>();

  /** One of the two output streams of a process. */
  private record Channel(LogLine.Source source, boolean isStandardError) {}

  private LogLineReader() {}

  public static String withoutControlCodes(String text) {
    return CONTROL_CODE.matcher(text).replaceAll("");
  }

  /**
   * Returns the lines that are not blank.
   *
   * @param text a log without control codes
   * @param toolStart finds the first words that a tool prints
   */
  static List<LogLine> read(String text, Pattern toolStart) {
    // A terminal adds a carriage return to a line that already ends in one.
    List<String> rawLines = text.replace("\r\r\n", "\n").lines().toList();
    for (int i = 0; i < rawLines.size(); i++) {
      if (rawLines.get(i).length() > MAX_LINE_LENGTH) {
        throw new BadInputException(
            "line " + (i + 1) + " is longer than the limit of " + Sizes.format(MAX_LINE_LENGTH));
      }
    }
    boolean endsWithLineBreak = text.endsWith("\n") || text.endsWith("\r");
    LinePrefixes prefixes = LinePrefixes.learnFrom(rawLines, toolStart);
    LogLineReader reader = new LogLineReader();
    String nodeInHeading = "";
    for (int i = 0; i < rawLines.size(); i++) {
      if (isNodeHeading(rawLines, i)) {
        nodeInHeading = rawLines.get(i);
      }
      boolean hasLineBreak = endsWithLineBreak || i < rawLines.size() - 1;
      List<String> pieces = LinePrefixes.splitAtTags(rawLines.get(i));
      String node = nodeInHeading;
      for (int j = 0; j < pieces.size(); j++) {
        LinePrefixes.Stripped piece = prefixes.strip(pieces.get(j));
        if (!piece.node().isEmpty()) {
          node = piece.node();
        }
        LogLine.Source source = new LogLine.Source(node, piece.task());
        boolean endsLine = hasLineBreak && j == pieces.size() - 1;
        reader.add(new LogLine(i + 1, source, piece.text(), endsLine), piece.isStandardError());
      }
    }
    return reader.splitAtToolStarts(toolStart);
  }

  private static boolean isNodeHeading(List<String> rawLines, int index) {
    return index > 0
        && index + 1 < rawLines.size()
        && DASHES.matcher(rawLines.get(index - 1)).matches()
        && DASHES.matcher(rawLines.get(index + 1)).matches()
        && NODE_NAME.matcher(rawLines.get(index)).matches();
  }

  /** Adds a piece of a line, joining it to its channel's last line if that has not ended. */
  private void add(LogLine piece, boolean isStandardError) {
    Channel channel = new Channel(piece.source(), isStandardError);
    Integer index = unfinished.remove(channel);
    if (index == null || lines.get(index).text().length() > MAX_JOINED_LENGTH) {
      index = lines.size();
      lines.add(piece);
    } else {
      LogLine start = lines.get(index);
      String joined = start.text() + piece.text();
      lines.set(index, new LogLine(start.number(), start.source(), joined, piece.hasLineBreak()));
    }
    if (!piece.hasLineBreak()) {
      unfinished.put(channel, index);
    }
  }

  /** If a tool starts in the middle of a line, the output before it was cut off there. */
  private List<LogLine> splitAtToolStarts(Pattern toolStart) {
    List<LogLine> split = new ArrayList<>();
    for (LogLine line : lines) {
      String text = line.text().strip();
      if (text.isEmpty()) {
        continue;
      }
      Matcher start = toolStart.matcher(text).region(1, text.length()).useTransparentBounds(true);
      if (start.find()) {
        String cutOff = text.substring(0, start.start()).strip();
        split.add(new LogLine(line.number(), line.source(), cutOff, false));
        text = text.substring(start.start());
      }
      split.add(new LogLine(line.number(), line.source(), text, line.hasLineBreak()));
    }
    return split;
  }
}
