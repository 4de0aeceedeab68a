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
 * Recovers the lines that programs printed from a log that launchers and terminals have changed.
 */
public final class LogLineReader {
  private static final int LONGEST = 1 << 20;

  /**
   * Colour codes, also as {@code cat -v} shows them, and the byte-order marks of joined files. Open
   * MPI 5 puts single NUL bytes in its messages; a long run of them stays, as a sign of damage.
   */
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "(?:\\e|\\^\\[)(?:\\[[0-?]{0,40}[@-~]|\\(B|][^\\a\\n]{0,200}\\a)|[\\uFEFF\\x1A]"
              + "|(?<!\\x00)\\x00{1,15}(?!\\x00)");

  /** {@code dshbak} and {@code clush -b} put a node's name between two such lines. */
  private static final Pattern RULE = Pattern.compile("-{15,16}");

  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,99}");

  private final Pattern toolStart;
  private final List<LogLine> lines = new ArrayList<>();

  /** For each stream whose last line has not ended, that line's place in the list. */
  private final Map<Stream, Integer> unfinished = new HashMap<>();

  private record Stream(LogLine.Source source, boolean isStandardError) {}

  private LogLineReader(Pattern toolStart) {
    this.toolStart = toolStart;
  }

  public static String visible(String text) {
    return INVISIBLE.matcher(text).replaceAll("").replace('\u00A0', ' ');
  }

  /** The text has been through {@link #visible}. The pattern finds the first words of a tool. */
  static List<LogLine> of(String text, Pattern toolStart) {
    // A terminal adds a carriage return to a line that already ends in one.
    List<String> raw = text.replace("\r\r\n", "\n").lines().toList();
    for (int i = 0; i < raw.size(); i++) {
      if (raw.get(i).length() > LONGEST) {
        throw new BadInputException("line " + (i + 1) + " is longer than " + Sizes.format(LONGEST));
      }
    }
    boolean lastEnded = text.endsWith("\n") || text.endsWith("\r");
    LinePrefixes prefixes = LinePrefixes.of(raw, toolStart);
    LogLineReader log = new LogLineReader(toolStart);
    String nodeAbove = "";
    for (int i = 0; i < raw.size(); i++) {
      if (isNodeHeading(raw, i)) {
        nodeAbove = raw.get(i);
      }
      List<String> pieces = LinePrefixes.piecesOf(raw.get(i));
      String node = nodeAbove;
      for (int j = 0; j < pieces.size(); j++) {
        LinePrefixes.Stripped piece = prefixes.strip(pieces.get(j));
        if (!piece.source().node().isEmpty()) {
          node = piece.source().node();
        }
        log.add(
            i + 1,
            new Stream(new LogLine.Source(node, piece.source().task()), piece.toStandardError()),
            piece.text(),
            j == pieces.size() - 1 && (lastEnded || i < raw.size() - 1));
      }
    }
    return log.finish();
  }

  private static boolean isNodeHeading(List<String> raw, int index) {
    return index > 0
        && index + 1 < raw.size()
        && RULE.matcher(raw.get(index - 1)).matches()
        && RULE.matcher(raw.get(index + 1)).matches()
        && NAME.matcher(raw.get(index)).matches();
  }

  private void add(int number, Stream stream, String text, boolean ended) {
    Integer place = unfinished.remove(stream);
    if (place == null || lines.get(place).text().length() > LONGEST / 64) {
      place = lines.size();
      lines.add(new LogLine(number, stream.source(), text, ended));
    } else {
      LogLine start = lines.get(place);
      lines.set(place, new LogLine(start.number(), start.source(), start.text() + text, ended));
    }
    if (!ended) {
      unfinished.put(stream, place);
    }
  }

  /** A tool that starts in the middle of a line has followed a log that was cut there. */
  private List<LogLine> finish() {
    List<LogLine> finished = new ArrayList<>();
    for (LogLine line : lines) {
      String text = line.text().strip();
      Matcher start = toolStart.matcher(text);
      if (!text.isEmpty() && start.region(1, text.length()).useTransparentBounds(true).find()) {
        String torn = text.substring(0, start.start()).strip();
        finished.add(new LogLine(line.number(), line.source(), torn, false));
        text = text.substring(start.start());
      }
      if (!text.isEmpty()) {
        finished.add(new LogLine(line.number(), line.source(), text, line.ended()));
      }
    }
    return finished;
  }
}
