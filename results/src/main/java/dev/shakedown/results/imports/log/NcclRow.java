package dev.shakedown.results.imports.log;

import static dev.shakedown.results.imports.log.ToolParser.isNumber;
import static dev.shakedown.results.imports.log.ToolParser.parseNumber;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Assembles one row of nccl-tests. The tool prints a row in three parts: the parameters, the
 * out-of-place results and the in-place results. Another message can follow either of the first two
 * parts, without even a space between them.
 */
final class NcclRow {
  /** Matches a size, a count and a type, such as "64 8 float". */
  private static final Pattern FIRST_PART =
      Pattern.compile("\\d{1,18}\\s+\\d{1,18}\\s+[a-z]\\w*(?:\\s|$)");

  /** Matches a time, two bandwidths and a check, such as "11.00 0.01 0.01 N/A". */
  private static final Pattern LATER_PART =
      Pattern.compile("(?:[\\d.,e+]{1,20}\\s+){3}(?:\\d|N/A)");

  private static final Pattern WORD = Pattern.compile("[a-z]\\w*");
  private static final Pattern REDOP = Pattern.compile("sum|prod|max|min|avg|mulsum|none");

  /** No rank has a leading 0, so in "03fa9c1:41" the root is 0 and the rest is a host's name. */
  private static final Pattern ROOT = Pattern.compile("-1|0|\\d{1,7}");

  /** Matches the number of wrong elements, or the largest error of older releases, as "2e-07". */
  private static final Pattern CHECK =
      Pattern.compile("N/A|\\d(?:[.,]\\d+)?e[-+]\\d\\d|0|\\d{1,18}|-?nan|inf");

  /** Matches anything that printf may print for a floating-point number. */
  private static final Pattern ANY_NUMBER = Pattern.compile("[\\d.,e+-]+|-?nan|inf");

  /** The time is judged, because a bandwidth printed to 0.01 GB/s is too coarse at small sizes. */
  private static final Metric TIME = Metric.lower("time_ns", "time", Formats.NANOS);

  private static final Metric BUS_BANDWIDTH =
      Metric.higher("bus_bytes_per_second", "bus bandwidth", Metric.BYTES_PER_SECOND).uncharted();
  private static final Metric IN_PLACE_TIME =
      Metric.lower("in_place_time_ns", "time in place", Formats.NANOS).uncharted();

  final LogLine firstLine;

  private final List<String> columns;
  private final int timeColumn;
  private final int busBandwidthColumn;
  private final int inPlaceTimeColumn;
  private final List<String> cells = new ArrayList<>();
  private boolean hasExtraNumber;

  NcclRow(List<String> headings, LogLine firstLine) {
    this.firstLine = firstLine;
    this.columns = headings.stream().filter(heading -> !heading.equals("timestamp")).toList();
    // The heading of a time is "time" or "cputime", but it always stands before "algbw".
    this.timeColumn = columns.indexOf("algbw") - 1;
    this.busBandwidthColumn = columns.indexOf("busbw");
    this.inPlaceTimeColumn = columns.lastIndexOf("algbw") - 1;
  }

  static boolean isFirstPart(LogLine line) {
    return FIRST_PART.matcher(line.text()).lookingAt();
  }

  static boolean isLaterPart(LogLine line) {
    return LATER_PART.matcher(line.text()).lookingAt();
  }

  /** Reads the words that fit the next columns. Whatever follows them is some other message. */
  void read(LogLine line) {
    for (String word : line.text().split("\\s+", -1)) {
      if (nextColumn().equals("redop") && !WORD.matcher(word).lookingAt()) {
        cells.add(""); // The hypercube test prints no reduction.
      }
      if (cells.size() == columns.size()) {
        hasExtraNumber |= isNumber(word);
        return;
      }
      String cell = cellAtStartOf(word);
      if (cell != null) {
        cells.add(cell);
      }
      if (!word.equals(cell)) {
        return;
      }
    }
  }

  private String nextColumn() {
    return cells.size() < columns.size() ? columns.get(cells.size()) : "";
  }

  /** Returns as much of the word as fits the next column, or null if none of it does. */
  private @Nullable String cellAtStartOf(String word) {
    return switch (nextColumn()) {
      case "size", "count" -> word;
      case "type" -> startOf(word, WORD);
      case "redop" -> WORD.matcher(word).matches() ? word : startOf(word, REDOP);
      case "root" -> isNumber(word) && !word.matches("\\d+") ? null : startOf(word, ROOT);
      case "#wrong", "error" -> isNumber(word) ? word : startOf(word, CHECK);
      case "time", "cputime", "busbw" -> isNumber(word) ? word : null;
      default -> startOf(word, ANY_NUMBER);
    };
  }

  private static @Nullable String startOf(String word, Pattern pattern) {
    Matcher match = pattern.matcher(word);
    return match.lookingAt() ? match.group() : null;
  }

  boolean isComplete() {
    return !hasExtraNumber
        && cells.size() == columns.size()
        && isNumber(cells.get(timeColumn))
        && isNumber(cells.get(inPlaceTimeColumn))
        && isNumber(cells.get(busBandwidthColumn));
  }

  /** A message of 0 bytes is never sent, so its time means nothing. */
  boolean isEmptyMessage() {
    return cells.get(0).equals("0");
  }

  String elementCount() {
    return cells.get(1);
  }

  /** Returns null until the first part has been read, and for an empty message. */
  @Nullable Map<String, String> paramsIfKnown() {
    return cells.size() < timeColumn || isEmptyMessage() ? null : params();
  }

  private Map<String, String> params() {
    Map<String, String> params = new LinkedHashMap<>(Map.of(LoggedTest.BYTES, cells.get(0)));
    for (String axis : List.of("type", "redop", "root")) {
      int column = columns.indexOf(axis);
      if (column >= 0 && !cells.get(column).isEmpty()) {
        params.put(axis, cells.get(column));
      }
    }
    return params;
  }

  /** The tool prints times in microseconds and bandwidths in GB/s. */
  LoggedTest.Row result() {
    boolean isWrong = false;
    for (int i = 0; i < columns.size(); i++) {
      isWrong |= columns.get(i).equals("#wrong") && !cells.get(i).matches("0|N/A");
    }
    Map<Metric, Double> metrics = new LinkedHashMap<>();
    metrics.put(TIME, 1e3 * parseNumber(cells.get(timeColumn)));
    metrics.put(BUS_BANDWIDTH, 1e9 * parseNumber(cells.get(busBandwidthColumn)));
    metrics.put(IN_PLACE_TIME, 1e3 * parseNumber(cells.get(inPlaceTimeColumn)));
    return new LoggedTest.Row(firstLine, params(), metrics, isWrong);
  }
}
