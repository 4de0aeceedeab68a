package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.summary.ConcurrencyKnee;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.text.Formats;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.ui.Layer;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;

/**
 * Charts estimates with their intervals: as lines along a swept axis, or as one row for each point.
 */
final class IntervalChart {
  static final int MAX_ROWS = 24;
  private static final int ROW_HEIGHT = 28;

  private IntervalChart() {}

  static Chart lines(
      String name,
      ScenarioResults results,
      Quantity quantity,
      String axis,
      Map<String, List<PointResult>> lines) {
    AxisKind kind = results.scenario().kindOf(axis);
    Function<PointResult, String> valueOf = result -> requireNonNull(result.params().get(axis));
    NavigableMap<Double, String> values = new TreeMap<>();
    results.results().stream()
        .map(valueOf)
        .forEach(value -> values.put(kind.position(value), kind.display(value)));
    Scale x = Scale.swept(axis, values);
    Scale y = quantity.scaleFor(lines.values().stream().flatMap(List::stream).toList());

    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    lines.forEach(
        (label, points) -> {
          // Lines are moved a little apart, so that one's interval does not hide another's.
          double offset =
              (data.getSeriesCount() - (lines.size() - 1) / 2.0) * 0.008 * (x.to() - x.from());
          XYIntervalSeries line = new XYIntervalSeries(Formats.line(label));
          for (PointResult result : points) {
            double at = x.place(kind.position(valueOf.apply(result))) + offset;
            line.add(
                at,
                at,
                at,
                y.place(quantity.value(result)),
                y.place(quantity.low(result)),
                y.place(quantity.high(result)));
          }
          data.addSeries(line);
        });
    String title = results.scenario().name() + ": " + quantity.title() + " against " + axis;
    Optional<Long> firstTrouble =
        results.knees().stream()
            .map(ConcurrencyKnee::firstUnclean)
            .filter(level -> level != null && axis.equals(HuntSpec.CONCURRENCY))
            .min(Comparator.naturalOrder());
    String caption = quantity.caption();
    if (firstTrouble.isPresent()) {
      caption += " The vertical line marks the lowest concurrency at which a trial was not ok.";
    }
    JFreeChart chart = Theme.chart(title, caption, data, x, y, Theme.intervals(false));
    if (firstTrouble.isPresent()) {
      double at = x.place((double) firstTrouble.get());
      chart.getXYPlot().addDomainMarker(Theme.marker(at), Layer.BACKGROUND);
    }
    return new Chart(name, title, chart, Chart.DEFAULT_HEIGHT);
  }

  static Chart rows(
      String name, ScenarioResults results, Quantity quantity, List<PointResult> points) {
    Scale x = quantity.scaleFor(points);
    XYIntervalSeries dots = new XYIntervalSeries(quantity.title());
    for (int row = 0; row < points.size(); row++) {
      PointResult result = points.get(row);
      dots.add(
          x.place(quantity.value(result)),
          x.place(quantity.low(result)),
          x.place(quantity.high(result)),
          -row,
          -row,
          -row);
    }
    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    data.addSeries(dots);
    Scale y = Scale.rows(points.stream().map(results::label).toList());
    String title = results.scenario().name() + ": " + quantity.title();
    return new Chart(
        name,
        title,
        Theme.chart(title, quantity.caption(), data, x, y, Theme.intervals(true)),
        130 + ROW_HEIGHT * points.size());
  }
}
