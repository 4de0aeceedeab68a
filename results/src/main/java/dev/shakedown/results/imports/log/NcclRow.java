package dev.shakedown.results.imports.log;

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
 * A row of nccl-tests, which gives each figure out of place and then in place. It is printed in
 * three parts, and another message can follow either of the first two without even a space.
 */
final class NcclRow {
  private static final Pattern START =
      Pattern.compile("\\d{1,18}\\s+\\d{1,18}\\s+[a-z]\\w*(?:\\s|$)");
  private static final Pattern REST = Pattern.compile("(?:[\\d.,e+]{1,20}\\s+){3}(?:\\d|N/A)");
  private static final Pattern WORD = Pattern.compile("[a-z]\\w*");
  private static final Pattern REDOP = Pattern.compile("sum|prod|max|min|avg|mulsum|none");

  /** No number has a leading 0, so a digit after one belongs to the name of a host. */
  private static final Pattern ROOT = Pattern.compile("-1|0|\\d{1,7}");

  private static final Pattern CHECK =
      Pattern.compile("N/A|\\d(?:[.,]\\d+)?e[-+]\\d\\d|0|\\d{1,18}|-?nan|inf");
  private static final Pattern ANY_FIGURE = Pattern.compile("[\\d.,e+-]+|-?nan|inf");

  /** Bandwidths are printed to 0.01 GB/s, too coarsely to judge small messages by. */
  private static final Metric TIME = Metric.lower("time_ns", "time", Formats.NANOS);

  private static final Metric BUS =
      Metric.higher("bus_bytes_per_second", "bus bandwidth", Metric.BYTES_PER_SECOND).uncharted();
  private static final Metric IN_PLACE =
      Metric.lower("in_place_time_ns", "time in place", Formats.NANOS).uncharted();

  final LogLine start;

  private final List<String> columns;
  private final List<String> cells = new ArrayList<>();
  private boolean damaged;

  NcclRow(List<String> headings, LogLine start) {
    this.columns = headings.stream().filter(heading -> !heading.equals("timestamp")).toList();
    this.start = start;
  }

  static boolean startsAt(LogLine line) {
    return START.matcher(line.text()).lookingAt();
  }

  static boolean isRestOfOne(LogLine line) {
    return REST.matcher(line.text()).lookingAt();
  }

  /** Takes the words that fit the next columns. What follows them is another's message. */
  void take(LogLine line) {
    for (String word : line.text().split("\\s+", -1)) {
      if (nextColumn().equals("redop") && !WORD.matcher(word).lookingAt()) {
        cells.add(""); // hypercube prints none
      }
      if (cells.size() == columns.size()) {
        damaged |= ToolParser.isNumber(word);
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

  private @Nullable String cellAtStartOf(String word) {
    return switch (nextColumn()) {
      case "size", "count" -> word;
      case "type" -> startOf(word, WORD);
      case "redop" -> WORD.matcher(word).matches() ? word : startOf(word, REDOP);
      case "root" ->
          ToolParser.isNumber(word) && !word.matches("\\d+") ? null : startOf(word, ROOT);
      case "#wrong", "error" -> ToolParser.isNumber(word) ? word : startOf(word, CHECK);
      case "time", "cputime", "busbw" -> ToolParser.isNumber(word) ? word : null;
      default -> startOf(word, ANY_FIGURE);
    };
  }

  private static @Nullable String startOf(String word, Pattern form) {
    Matcher found = form.matcher(word);
    return found.lookingAt() ? found.group() : null;
  }

  boolean isWhole() {
    return !damaged
        && cells.size() == columns.size()
        && ToolParser.isNumber(cells.get(columns.indexOf("algbw") - 1))
        && ToolParser.isNumber(cells.get(columns.lastIndexOf("algbw") - 1))
        && ToolParser.isNumber(cells.get(columns.indexOf("busbw")));
  }

  /** A message of no bytes is not sent, so its time means nothing. */
  boolean isEmptyMessage() {
    return cells.get(0).equals("0");
  }

  String count() {
    return cells.get(1);
  }

  /** Null until the first part has been read. */
  @Nullable Map<String, String> params() {
    return cells.size() < columns.indexOf("algbw") - 1 || isEmptyMessage() ? null : axes();
  }

  private Map<String, String> axes() {
    Map<String, String> params = new LinkedHashMap<>(Map.of(LoggedTest.BYTES, cells.get(0)));
    for (String axis : List.of("type", "redop", "root")) {
      int column = columns.indexOf(axis);
      if (column >= 0 && !cells.get(column).isEmpty()) {
        params.put(axis, cells.get(column));
      }
    }
    return params;
  }

  LoggedTest.Row result() {
    boolean wrong = false;
    for (int i = 0; i < columns.size(); i++) {
      wrong |= columns.get(i).equals("#wrong") && !cells.get(i).matches("0|N/A");
    }
    Map<Metric, Double> metrics = new LinkedHashMap<>();
    metrics.put(TIME, 1e3 * ToolParser.number(cells.get(columns.indexOf("algbw") - 1)));
    metrics.put(BUS, 1e9 * ToolParser.number(cells.get(columns.indexOf("busbw"))));
    metrics.put(IN_PLACE, 1e3 * ToolParser.number(cells.get(columns.lastIndexOf("algbw") - 1)));
    return new LoggedTest.Row(start, axes(), metrics, wrong);
  }
}
