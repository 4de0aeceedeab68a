package dev.shakedown.results.chart;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.text.Formats;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleToLongFunction;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;

/**
 * A history with its levels.
 *
 * @param names of each value's run
 * @param starts the index at which each level begins, and then the length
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
  private static final int RIGHT = 560;

  /**
   * Written by hand, since a chart library takes a tenth of a second over each, and a page may have
   * hundreds.
   */
  public RenderedChart sketch() {
    double lowest = Collections.min(values);
    double highest = Collections.max(values);
    double span =
        Math.max(
            highest - lowest,
            Math.max(0.1 * Math.abs(highest), Double.MIN_NORMAL)); // so that a steady one looks it
    DoubleToLongFunction y =
        value ->
            Math.round(
                (TOP + HEIGHT) / 2.0
                    - (value - (lowest + highest) / 2) / span * (HEIGHT - TOP - 10));
    DoubleToLongFunction x = index -> Math.round(4 + (index + 0.5) * RIGHT / values.size());
    String dots =
        IntStream.range(0, values.size())
            .mapToObj(i -> "M" + x.applyAsLong(i) + " " + y.applyAsLong(values.get(i)) + "h0")
            .distinct()
            .collect(joining());
    String steps =
        IntStream.range(0, levels.size())
            .mapToObj(
                i ->
                    "M"
                        + x.applyAsLong(starts.get(i) - 0.5)
                        + " "
                        + y.applyAsLong(levels.get(i))
                        + "H"
                        + x.applyAsLong(starts.get(i + 1) - 0.5))
            .collect(joining());
    String heading = StringEscapeUtils.escapeXml10(Formats.line(title));
    double last = levels.get(levels.size() - 1);
    return new RenderedChart(
        "",
        title,
        String.join(
            "",
            "<svg viewBox='0 0 "
                + WIDTH
                + " "
                + HEIGHT
                + "' role='img' aria-label='"
                + heading
                + "' font-size='13' fill='#24292f'><text x='4' y='14'>"
                + heading
                + "</text>",
            "<path d='"
                + dots
                + "' stroke='#0072b2' stroke-width='3' stroke-linecap='round'/><path d='"
                + steps
                + "' stroke='#d55e00' stroke-width='1.5'/>",
            "<text x='"
                + (RIGHT + 10)
                + "' y='"
                + (y.applyAsLong(last) + 4)
                + "'>"
                + StringEscapeUtils.escapeXml10(Formats.value(last, unit))
                + "</text></svg>"));
  }
}
