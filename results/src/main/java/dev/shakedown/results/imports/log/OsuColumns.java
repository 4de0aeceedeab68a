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

/** The heading of one of OSU's tables, which reads the rows under it. */
final class OsuColumns {
  /** A column's name may have spaces, and may touch the next. */
  private static final Pattern COLUMN =
      Pattern.compile(
          "(?i)Transmit Size|Size|Iterations|Validation|Messages/s|MB/s"
              + "|[^\\s(][^(]{0,40}\\([^)]{1,10}\\)");

  private static final Pattern SIZE = Pattern.compile("0|[1-9]\\d{0,14}");
  private static final Pattern VALID = Pattern.compile("(?i)pass(?:ed)?|skipped");
  private static final Pattern INVALID = Pattern.compile("(?i)fail(?:ed)?");
  private static final Pattern WITH_BOTH_DECIMALS = Pattern.compile("\\d+[.,]\\d{2,}");
  private static final Pattern ONLY_FIGURES =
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

  /** Null if the line is not a whole row. */
  LoggedTest.@Nullable Row read(LogLine line) {
    String[] words = line.text().split("\\s+", -1);
    if (words.length != columns.size()) {
      return null;
    }
    Map<String, String> params = new LinkedHashMap<>();
    Map<Metric, Double> metrics = new LinkedHashMap<>();
    boolean wrong = false;
    for (int i = 0; i < words.length; i++) {
      String column = columns.get(i);
      String word = words[i];
      boolean fits;
      if (column.endsWith("size")) {
        fits = SIZE.matcher(word).matches();
        params.put(column.equals("size") ? LoggedTest.BYTES : "transmit_bytes", word);
      } else if (column.equals("validation")) {
        wrong = INVALID.matcher(word).matches();
        fits = wrong || VALID.matcher(word).matches();
      } else if (column.equals("iterations")) {
        fits = ToolParser.isNumber(word);
      } else {
        boolean mayBeCut = !line.ended() && i == words.length - 1;
        fits = mayBeCut ? WITH_BOTH_DECIMALS.matcher(word).matches() : ToolParser.isNumber(word);
        if (fits) {
          addFigure(column, ToolParser.number(word), metrics);
        }
      }
      if (!fits) {
        return null;
      }
    }
    return metrics.isEmpty() ? null : new LoggedTest.Row(line, params, metrics, wrong);
  }

  /**
   * Whether a line that is no whole row was meant to be one. A job's script may print numbers of
   * its own after a table, but OSU's sizes double from row to row.
   */
  boolean isPartOfRow(LogLine line, long lastBytes) {
    String text = line.text();
    if (ONLY_FIGURES.matcher(text).matches() && (!line.ended() || text.matches(".*\\s.*"))) {
      return true;
    }
    return lastBytes >= 0 && text.matches(Math.max(1, 2 * lastBytes) + "(?:\\s+[\\d\\[].*)?");
  }

  /** Only the first figure of a row is judged. The others restate it, or are its percentiles. */
  private static void addFigure(String column, double value, Map<Metric, Double> metrics) {
    String name = ImportedRun.nameOf(column.replaceFirst("\\(.*", "").replaceFirst("^avg ", ""));
    String title = name.replace('_', ' ');
    Metric metric;
    double scale = 1;
    if (column.contains("mb/s")) {
      metric =
          metrics.isEmpty()
              ? Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND)
              : Metric.higher(name + "_bytes_per_second", title, Metric.BYTES_PER_SECOND);
      scale = 1e6;
    } else if (column.equals("messages/s")) {
      metric = Metric.higher("messages_per_second", "messages", Metric.PER_SECOND);
    } else if (column.endsWith("(us)")) {
      metric = Metric.lower(name + "_ns", title, Formats.NANOS);
      scale = 1e3;
    } else if (column.endsWith("(%)")) {
      metrics.put(Metric.higher(name, name, Metric.SHARE).uncharted(), value / 100);
      return;
    } else {
      return;
    }
    metrics.put(metrics.isEmpty() ? metric : metric.uncharted(), scale * value);
  }
}
