package dev.shakedown.results.imports.log;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What launchers, containers and CI systems put before the lines of one log. Times and ranks are
 * known by their form. Any other prefix is learned from the lines with which a tool starts.
 */
final class LinePrefixes {
  private static final int MAX_PARTS = 8;
  private static final int MAX_LEARNED = 8;
  private static final int LONGEST = 200;

  /** A date as C's ctime prints it. */
  private static final String C_TIME =
      "[A-Z][a-z]{2} [A-Z][a-z]{2} [ \\d]?\\d \\d\\d:\\d\\d:\\d\\d(?: [A-Z]{3,4})? \\d{4}";

  /** Open MPI 4 puts its time before the tag, and Open MPI 5 puts it in brackets. */
  private static final String OPEN_MPI_TAG =
      "(?:" + C_TIME + ")?(?:\\[[^\\[\\]]{1,100}]){0,3}<std(?:out|err|diag)>:";

  private static final Pattern OPEN_MPI = Pattern.compile(OPEN_MPI_TAG);
  private static final Pattern RANK_IN_TAG = Pattern.compile("[\\[,](\\d{1,7})]");

  /** NCCL's own messages have the same form after {@code host:pid:thread}. */
  private static final Pattern HYDRA = Pattern.compile("(?<!:\\d{1,9} )\\[\\d{1,7}] ");

  /** The labels of srun, of Hydra and of torchrun. */
  private static final Pattern TASK =
      Pattern.compile(" {0,8}(\\d{1,7}):(?: |$)|\\[(\\d{1,7})](?: |$)|\\[[a-z_]{1,20}(\\d{1,7})]:");

  /** A time, and after it the name of the stream, as Kubernetes and GitLab give it. */
  private static final Pattern TIME =
      Pattern.compile(
          "\\[?(?:"
              + C_TIME
              + "|(?:\\d{4}[-/]\\d\\d[-/]\\d\\d[T ]|[A-Z][a-z]{2} [ \\d]?\\d )?"
              + "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d{1,9})?(?:Z|[-+]\\d\\d:?\\d\\d)?)"
              + "]?:?(?: std(?:out|err) F| \\d\\d[OE])?[ \\t]?");

  /** The names that pdsh, clush, grep, docker compose and kubectl print. */
  private static final Pattern NODE =
      Pattern.compile(
          "(\\w[\\w.-]{0,99})(?:: ?| {1,40}\\|(?: |$))"
              + "|\\[pod/([\\w.-]{1,100})/[\\w.-]{1,100}](?: |$)"
              + "|\\[([A-Za-z][\\w.-]{0,99})](?: |$)");

  private static final Pattern DIGITS_SPACES_OR_OTHER = Pattern.compile("(\\d+)|(\\s+)|[^\\d\\s]+");

  private final boolean namesNodes;
  private final List<Pattern> learned;

  /** A line without its prefix. */
  record Stripped(LogLine.Source source, boolean toStandardError, String text) {}

  private LinePrefixes(boolean namesNodes, List<Pattern> learned) {
    this.namesNodes = namesNodes;
    this.learned = learned;
  }

  /**
   * Many a message starts with a word and a colon, so a name counts as a prefix only in a log that
   * has one before the start of a tool.
   */
  static LinePrefixes of(List<String> lines, Pattern toolStart) {
    LinePrefixes known = new LinePrefixes(false, List.of());
    LinePrefixes withNames = new LinePrefixes(true, List.of());
    boolean namesNodes = false;
    Set<String> shapes = new LinkedHashSet<>();
    for (String line : lines) {
      Matcher start = toolStart.matcher(line);
      if (!start.find() || start.start() > LONGEST) {
        continue;
      }
      String before = line.substring(0, start.start());
      String unknown = known.strip(before).text();
      if (unknown.isBlank()) {
        continue;
      }
      if (withNames.strip(before).text().isBlank()) {
        namesNodes = true;
      } else if (shapes.size() < MAX_LEARNED) {
        shapes.add(shapeOf(unknown));
      }
    }
    List<Pattern> learned = new ArrayList<>();
    for (String shape : shapes) {
      // What precedes only one of a tool's comments is the torn end of something else.
      Pattern beforeComment = Pattern.compile(shape + "\\s*[#>=]");
      long comments =
          lines.stream()
              .filter(line -> beforeComment.matcher(known.strip(line).text()).lookingAt())
              .limit(2)
              .count();
      if (comments == 2) {
        learned.add(Pattern.compile(shape));
      }
    }
    return new LinePrefixes(namesNodes, learned);
  }

  /**
   * Open MPI 4 and Hydra tag each piece that a program writes, so a row that was printed in parts
   * has tags inside it. This cuts the line before each.
   */
  static List<String> piecesOf(String line) {
    Pattern tag;
    if (line.contains("<std")) {
      tag = OPEN_MPI;
    } else if (HYDRA.matcher(line).lookingAt()) {
      tag = HYDRA;
    } else {
      return List.of(line);
    }
    List<String> pieces = new ArrayList<>();
    Matcher found = tag.matcher(line);
    int start = 0;
    if (found.find()) {
      while (found.find()) {
        pieces.add(line.substring(start, found.start()));
        start = found.start();
      }
    }
    pieces.add(line.substring(start));
    return pieces;
  }

  Stripped strip(String line) {
    String rest = line;
    String node = "";
    int task = -1;
    boolean toStandardError = false;
    boolean hadLearned = false;
    for (int part = 0; part < MAX_PARTS; part++) {
      Matcher openMpi = OPEN_MPI.matcher(rest);
      Matcher time = TIME.matcher(rest);
      Matcher label = TASK.matcher(rest);
      Matcher name = NODE.matcher(rest);
      int length;
      if (openMpi.lookingAt()) {
        Matcher rank = RANK_IN_TAG.matcher(openMpi.group());
        task = rank.find() ? Integer.parseInt(rank.group(1)) : task;
        toStandardError = !openMpi.group().endsWith("<stdout>:");
        length = openMpi.end();
      } else if (time.lookingAt()) {
        length = time.end();
      } else if (task < 0 && label.lookingAt()) {
        task = Integer.parseInt(onlyGroup(label));
        length = label.end();
      } else if (namesNodes && node.isEmpty() && name.lookingAt()) {
        node = onlyGroup(name);
        length = name.end();
      } else {
        length = hadLearned ? 0 : learnedLength(rest);
        hadLearned = true;
      }
      if (length == 0) {
        break;
      }
      rest = rest.substring(length);
    }
    return new Stripped(new LogLine.Source(node, Math.max(0, task)), toStandardError, rest);
  }

  private int learnedLength(String line) {
    int longest = 0;
    for (Pattern shape : learned) {
      Matcher prefix = shape.matcher(line);
      if (prefix.lookingAt()) {
        longest = Math.max(longest, prefix.end());
      }
    }
    return longest;
  }

  /** A pattern for the same prefix with any other numbers in it. */
  private static String shapeOf(String prefix) {
    StringBuilder shape = new StringBuilder();
    Matcher part = DIGITS_SPACES_OR_OTHER.matcher(prefix.strip());
    while (part.find()) {
      if (part.group(1) != null) {
        shape.append("\\s*+\\d++");
      } else if (part.group(2) == null) {
        shape.append("\\s*+").append(Pattern.quote(part.group()));
      }
    }
    return shape.toString();
  }

  private static String onlyGroup(Matcher found) {
    int group = 1;
    while (found.group(group) == null) {
      group++;
    }
    return found.group(group);
  }
}
