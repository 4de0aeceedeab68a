package dev.shakedown.results.imports.log;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.Formats;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one OSU table, by the columns that its heading names. */
final class OsuColumns {
  /** Finds a column in a heading, such as "Size" or "Avg Latency(us)". It may touch the next. */
  private static final Pattern COLUMN =
      Pattern.compile(
          "(?i)Transmit Size|Size|Iterations|Validation|Messages/s|MB/s"
              + "|[^\\s(][^(]{0,40}\\([^)]{1,10}\\)");

  private static final Pattern SIZE = Pattern.compile("0|[1-9]\\d{0,14}");
  private static final Pattern PASSED = Pattern.compile("(?i)pass(?:ed)?|skipped");
  private static final Pattern FAILED = Pattern.compile("(?i)fail(?:ed)?");

  /** OSU prints at least two decimals, so "3.10" is complete and "3.1" has been cut off. */
  private static final Pattern COMPLETE_NUMBER = Pattern.compile("\\d+[.,]\\d{2,}");

  /** Matches a line that has only what a row can have, such as "64 -nan" or "64 5.00 Pa". */
  private static final Pattern ONLY_CELLS =
      Pattern.compile("\\d[\\d.,]*+(?:\\s++(?:-?nan|-?inf|[\\d.,-]++|[PF][a-z]{0,3}+))*+");

  private final List<String> columns;

  OsuColumns(String heading) {
    columns =
        COLUMN
            .matcher(heading.substring(1))
            .results()
            .map(column -> column.group().toLowerCase(Locale.ROOT))
            .toList();
  }

  /** Returns null if the line is not a complete row. */
  LoggedTest.@Nullable Row read(LogLine line) {
    String[] words = line.text().split("\\s+", -1);
    if (words.length != columns.size()) {
      return null;
    }
    Map<String, String> params = new LinkedHashMap<>();
    Map<Metric, Double> metrics = new LinkedHashMap<>();
    boolean isWrong = false;
    for (int i = 0; i < words.length; i++) {
      String column = columns.get(i);
      String word = words[i];
      boolean fits;
      if (column.endsWith("size")) {
        fits = SIZE.matcher(word).matches();
        params.put(column.equals("size") ? LoggedTest.BYTES : "transmit_bytes", word);
      } else if (column.equals("validation")) {
        isWrong = FAILED.matcher(word).matches();
        fits = isWrong || PASSED.matcher(word).matches();
      } else if (column.equals("iterations")) {
        fits = ToolParser.isNumber(word);
      } else {
        boolean mayBeCut = !line.hasLineBreak() && i == words.length - 1;
        fits = mayBeCut ? COMPLETE_NUMBER.matcher(word).matches() : ToolParser.isNumber(word);
        if (fits) {
          addMetric(column, ToolParser.parseNumber(word), metrics);
        }
      }
      if (!fits) {
        return null;
      }
    }
    return metrics.isEmpty() ? null : new LoggedTest.Row(line, params, metrics, isWrong);
  }

  /** Only a row's first metric is judged. The others restate it, or are its percentiles. */
  private static void addMetric(String column, double value, Map<Metric, Double> metrics) {
    String withoutUnit = column.replaceFirst("\\(.*", "");
    String name = ImportedRun.normalizeName(withoutUnit.replaceFirst("^avg ", ""));
    String title = name.replace('_', ' ');
    boolean isFirst = metrics.isEmpty();
    if (column.contains("mb/s")) {
      Metric bandwidth =
          isFirst
              ? Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND)
              : Metric.higher(name + "_bytes_per_second", title, Metric.BYTES_PER_SECOND);
      metrics.put(isFirst ? bandwidth : bandwidth.uncharted(), 1e6 * value);
    } else if (column.equals("messages/s")) {
      Metric rate = Metric.higher("messages_per_second", "messages", Metric.PER_SECOND);
      metrics.put(isFirst ? rate : rate.uncharted(), value);
    } else if (column.endsWith("(us)")) {
      Metric time = Metric.lower(name + "_ns", title, Formats.NANOS);
      metrics.put(isFirst ? time : time.uncharted(), 1e3 * value);
    } else if (column.endsWith("(%)")) {
      metrics.put(Metric.higher(name, name, Metric.SHARE).uncharted(), value / 100);
    }
  }

  /**
   * Returns whether a line that is not a complete row was meant to be one. A job's script may print
   * a number of its own after a table, so a lone number counts only if it is cut off or is the next
   * size, which is twice the last.
   */
  static boolean isDamagedRow(LogLine line, long lastBytes) {
    String text = line.text();
    boolean hasSeveralWords = text.matches(".*\\s.*");
    if (ONLY_CELLS.matcher(text).matches() && (hasSeveralWords || !line.hasLineBreak())) {
      return true;
    }
    return lastBytes >= 0 && text.matches(Math.max(1, 2 * lastBytes) + "(?:\\s+[\\d\\[].*)?");
  }
}
