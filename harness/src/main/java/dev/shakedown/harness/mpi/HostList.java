package dev.shakedown.harness.mpi;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.TextFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists of hosts as people and Slurm write them, such as {@code gpu[01-04,07],login}. */
public final class HostList {
  static final int MAX_HOSTS = 10_000;

  private static final int MAX_TEXT_LENGTH = 1 << 20;
  private static final Pattern ITEM = Pattern.compile("(?:[^\\s,;\\[]++|\\[[^]]*+]?)++");
  private static final Pattern RANGES = Pattern.compile("([^\\[]*)\\[([^]]*)](.*)");
  private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,252}");
  private static final Pattern NUMBERED = Pattern.compile("(.*?)(\\d{1,9})(\\D*)");

  private HostList() {}

  /** Each once, in the order given. A count of slots, as in {@code n1:4}, is passed over. */
  public static List<String> expand(String text) {
    Set<String> hosts = new LinkedHashSet<>();
    int[] budget = {100 * MAX_HOSTS};
    ITEM.matcher(text)
        .results()
        .forEach(item -> expand(item.group().replaceFirst(":\\d+$", ""), hosts, budget));
    if (hosts.isEmpty()) {
      throw new BadInputException("no host is named; write them like n1,n2 or gpu[01-04]");
    }
    return List.copyOf(hosts);
  }

  /** With spaces and no comma, so that it is one value of an axis. */
  public static String compress(List<String> hosts) {
    return compress(hosts, " ");
  }

  /** With commas between its items, Slurm takes it. */
  public static String compress(List<String> hosts, String between) {
    List<String> items = new ArrayList<>();
    for (int first = 0, end = 1; first < hosts.size(); first = end++) {
      while (end < hosts.size() && hosts.get(end).equals(successor(hosts.get(end - 1)))) {
        end++;
      }
      Matcher from = NUMBERED.matcher(hosts.get(first));
      Matcher to = NUMBERED.matcher(hosts.get(end - 1));
      items.add(
          end - first > 1 && from.matches() && to.matches()
              ? from.group(1) + "[" + from.group(2) + "-" + to.group(2) + "]" + from.group(3)
              : hosts.get(first));
    }
    return String.join(between, items);
  }

  /** The first word of each line of an MPI hostfile, whose other words are about slots. */
  public static List<String> read(Path file) {
    String text = TextFile.readVisible(file, MAX_TEXT_LENGTH);
    try {
      return expand(
          text.lines()
              .map(
                  line ->
                      line.replaceFirst("#.*", "")
                          .replaceAll("(?i)(?<![\\w-])[\\w-]++ *+= *+\\S*+", ""))
              .map(HostList::requireOneHost)
              .collect(joining(" ")));
    } catch (BadInputException e) {
      throw e.at(file.toString());
    }
  }

  /** Or a title would be taken for hosts, and a launcher would try to reach them. */
  private static String requireOneHost(String line) {
    if (ITEM.matcher(line).results().count() > 1) {
      throw new BadInputException(
          BadInputException.quote(line.strip())
              + " is not one host; give one on each line, and start any other line with #");
    }
    return line;
  }

  private static void expand(String item, Set<String> hosts, int[] budget) {
    if (hosts.size() > MAX_HOSTS || budget[0]-- == 0) {
      throw new BadInputException("at most " + Formats.count(MAX_HOSTS, "host") + " are allowed");
    }
    Matcher parts = RANGES.matcher(item);
    if (!parts.matches() || item.length() > 4096) {
      if (!NAME.matcher(item).matches()) {
        throw new BadInputException(BadInputException.quote(item) + " is not the name of a host");
      }
      hosts.add(item);
      return;
    }
    for (String span : parts.group(2).split(",", -1)) {
      Matcher range = RANGE.matcher(span.strip());
      int first = range.matches() ? Integer.parseInt(range.group(1)) : 0;
      int last =
          !range.matches() ? -1 : range.group(2) == null ? first : Integer.parseInt(range.group(2));
      if (last < first) {
        throw new BadInputException(
            BadInputException.quote(item) + " has a range that is not like [01-04,07]");
      }
      for (int number = first; number <= last; number++) {
        expand(parts.group(1) + padded(number, range.group(1)) + parts.group(3), hosts, budget);
      }
    }
  }

  private static @Nullable String successor(String host) {
    Matcher parts = NUMBERED.matcher(host);
    return parts.matches()
        ? parts.group(1)
            + padded(Integer.parseInt(parts.group(2)) + 1, parts.group(2))
            + parts.group(3)
        : null;
  }

  private static String padded(int number, String like) {
    String digits = Integer.toString(number);
    return "0".repeat(Math.max(0, like.length() - digits.length())) + digits;
  }
}
