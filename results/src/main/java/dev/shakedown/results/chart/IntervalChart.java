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

/** Estimates with their intervals: as lines along a swept axis, or as one row for each point. */
final class IntervalChart {
  static final int MAX_ROWS = 24;
  private static final int ROW_HEIGHT = 28;

  private IntervalChart() {}

  static Chart lines(
      String name,
      ScenarioResults section,
      Quantity quantity,
      String axis,
      Map<String, List<PointResult>> lines) {
    AxisKind kind = section.scenario().kindOf(axis);
    Function<PointResult, String> valueOf = result -> requireNonNull(result.params().get(axis));
    NavigableMap<Double, String> values = new TreeMap<>();
    section.results().stream()
        .map(valueOf)
        .forEach(value -> values.put(kind.position(value), kind.display(value)));
    Scale x = Scale.swept(axis, values);
    Scale y = quantity.scaleFor(lines.values().stream().flatMap(List::stream).toList());

    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    lines.forEach(
        (label, results) -> {
          // Lines are moved a little apart, so that one's interval does not hide another's.
          double nudge =
              (data.getSeriesCount() - (lines.size() - 1) / 2.0) * 0.008 * (x.to() - x.from());
          XYIntervalSeries line = new XYIntervalSeries(Formats.line(label));
          for (PointResult result : results) {
            double at = x.place(kind.position(valueOf.apply(result))) + nudge;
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
    String title = section.scenario().name() + ": " + quantity.title() + " against " + axis;
    Optional<Long> knee =
        section.knees().stream()
            .map(ConcurrencyKnee::firstUnclean)
            .filter(level -> level != null && axis.equals(HuntSpec.CONCURRENCY))
            .min(Comparator.naturalOrder());
    JFreeChart chart =
        Theme.chart(
            title,
            quantity.caption()
                + (knee.isPresent()
                    ? " The upright line marks the first level that was not clean."
                    : ""),
            data,
            x,
            y,
            Theme.intervals(false));
    knee.ifPresent(
        level ->
            chart
                .getXYPlot()
                .addDomainMarker(Theme.marker(x.place((double) level)), Layer.BACKGROUND));
    return new Chart(name, title, chart, Chart.DEFAULT_HEIGHT);
  }

  static Chart rows(
      String name, ScenarioResults section, Quantity quantity, List<PointResult> results) {
    Scale x = quantity.scaleFor(results);
    XYIntervalSeries dots = new XYIntervalSeries(quantity.title());
    for (int row = 0; row < results.size(); row++) {
      PointResult result = results.get(row);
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
    Scale y = Scale.rows(results.stream().map(section::label).toList());
    String title = section.scenario().name() + ": " + quantity.title();
    return new Chart(
        name,
        title,
        Theme.chart(title, quantity.caption(), data, x, y, Theme.intervals(true)),
        130 + ROW_HEIGHT * results.size());
  }
}
