package dev.shakedown.results.chart;

import dev.shakedown.results.text.Formats;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.DoubleToLongFunction;
import org.apache.commons.text.StringEscapeUtils;

/**
 * The values of one metric over many runs, and the steady levels among them.
 *
 * @param names the name of each value's run
 * @param starts the index at which each level begins, followed by the number of values
 */
public record HistoryPlot(
    String title,
    String subtitle,
    String unit,
    List<String> names,
    List<Double> values,
    List<Integer> starts,
    List<Double> levels) {
  private static final int WIDTH = 640;
  private static final int HEIGHT = 96;
  private static final int TOP = 24;
  private static final int PLOT_WIDTH = 560;

  /**
   * Returns a small chart with no axes. It is written without the chart library, which takes a
   * tenth of a second for each chart, because a page may have hundreds.
   */
  public RenderedChart sparkline() {
    DoubleToLongFunction y = verticalScale();
    Set<String> dots = new LinkedHashSet<>();
    for (int i = 0; i < values.size(); i++) {
      dots.add("M" + x(i) + " " + y.applyAsLong(values.get(i)) + "h0");
    }
    StringBuilder levelLines = new StringBuilder();
    for (int i = 0; i < levels.size(); i++) {
      long from = x(starts.get(i) - 0.5);
      long to = x(starts.get(i + 1) - 0.5);
      levelLines.append("M" + from + " " + y.applyAsLong(levels.get(i)) + "H" + to);
    }
    double lastLevel = levels.get(levels.size() - 1);
    String svg =
        String.format(
            Locale.ROOT,
            "<svg viewBox='0 0 %d %d' role='img' aria-label='%s' font-size='13' fill='#24292f'>"
                + "<text x='4' y='14'>%3$s</text>"
                + "<path d='%s' stroke='#0072b2' stroke-width='3' stroke-linecap='round'/>"
                + "<path d='%s' stroke='#d55e00' stroke-width='1.5'/>"
                + "<text x='%d' y='%d'>%s</text></svg>",
            WIDTH,
            HEIGHT,
            StringEscapeUtils.escapeXml10(Formats.line(title)),
            String.join("", dots),
            levelLines,
            PLOT_WIDTH + 10,
            y.applyAsLong(lastLevel) + 4,
            StringEscapeUtils.escapeXml10(Formats.value(lastLevel, unit)));
    return new RenderedChart("", title, svg);
  }

  private long x(double index) {
    return Math.round(4 + (index + 0.5) * PLOT_WIDTH / values.size());
  }

  private DoubleToLongFunction verticalScale() {
    double lowest = Collections.min(values);
    double highest = Collections.max(values);
    double middle = (lowest + highest) / 2;
    // The span is at least a tenth of the value, so that a steady metric looks steady.
    double span = Math.max(highest - lowest, Math.max(0.1 * Math.abs(highest), Double.MIN_NORMAL));
    return value ->
        Math.round((TOP + HEIGHT) / 2.0 - (value - middle) / span * (HEIGHT - TOP - 10));
  }
}
