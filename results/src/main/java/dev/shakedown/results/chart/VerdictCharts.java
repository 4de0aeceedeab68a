package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.awt.BasicStroke;
import java.awt.Color;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import org.HdrHistogram.Histogram;
import org.apache.commons.lang3.StringUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.renderer.xy.XYErrorRenderer;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.ui.Layer;
import org.jfree.data.xy.XYIntervalSeries;
import org.jfree.data.xy.XYIntervalSeriesCollection;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Collects the charts of a verdict across runs, and then draws them. */
public final class VerdictCharts {
  private static final int ROW_HEIGHT = 26;
  private static final int MAX_LABEL_LENGTH = 46;

  /**
   * An interval is cut off at 100%, because one very wide interval would squeeze all the others.
   */
  private static final double MAX_INTERVAL_END = 1;

  /** Dots are drawn over lines, which must stay visible. */
  private static final Color TRANSLUCENT_BLUE = new Color(0x800072B2, true);

  private static final Map<Verdict, Color> COLOURS =
      Map.of(
          Verdict.PASS,
          new Color(0x0072B2),
          Verdict.FAIL,
          new Color(0xD55E00),
          Verdict.INCONCLUSIVE,
          new Color(0x8C8C8C));

  private final String command;
  private final List<Supplier<Chart>> charts = new ArrayList<>();

  /**
   * The fraction by which a metric is worse, with the ends of its interval. Bars that have the same
   * label share a row.
   */
  public record Bar(String label, Verdict verdict, double value, double oneEnd, double otherEnd) {}

  public VerdictCharts(String command) {
    this.command = command;
  }

  public ChartSet draw(boolean emulated, Path folder) {
    return charts.isEmpty() ? ChartSet.NONE : ChartSet.draw(() -> charts, emulated, folder);
  }

  public void addRatios(double margin, List<Bar> bars) {
    addBars(
        "ratios",
        "NEW against BASE",
        "Changes, with 95% intervals. Worse is always to the right.",
        margin,
        bars);
  }

  public void addNodes(double margin, List<Bar> bars) {
    addBars(
        "nodes",
        "Nodes against the median of identical nodes",
        "Each dot is a node.",
        margin,
        bars);
  }

  /** Each list holds the rate of BASE and then that of NEW. */
  public void addHangRates(Map<String, List<Rate>> rates) {
    List<String> labels = rates.keySet().stream().limit(IntervalChart.MAX_ROWS).toList();
    if (labels.isEmpty()) {
      return;
    }
    charts.add(() -> hangRateChart(labels, rates));
  }

  public void addPercentiles(String subject, String latency, Histogram base, Histogram next) {
    String name = command + "-percentiles-" + (charts.size() + 1);
    if (base.getTotalCount() > 1 && next.getTotalCount() > 1) {
      charts.add(
          () ->
              PercentileChart.of(
                  name,
                  subject,
                  new Latency(latency, latency),
                  new TreeMap<>(Map.of("BASE", base, "NEW", next))));
    }
  }

  public void addHistory(HistoryPlot plot) {
    String name = command + "-" + (charts.size() + 1);
    charts.add(() -> historyChart(name, plot));
  }

  private Chart hangRateChart(List<String> labels, Map<String, List<Rate>> rates) {
    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    double highest = 0;
    for (int side = 0; side < 2; side++) {
      XYIntervalSeries series = new XYIntervalSeries(side == 0 ? "BASE" : "NEW");
      for (int row = 0; row < labels.size(); row++) {
        Rate rate = requireNonNull(rates.get(labels.get(row))).get(side);
        double y = 0.18 - 0.36 * side - row;
        series.add(rate.value(), rate.low(), rate.high(), y, y, y);
        highest = Math.max(highest, rate.high());
      }
      data.addSeries(series);
    }
    String title = "Hang rates";
    JFreeChart chart =
        Theme.chart(
            title,
            "The bars are exact 95% intervals.",
            data,
            Scale.linear("hang rate", Metric.SHARE, highest),
            rows(labels),
            Theme.intervals(true));
    return new Chart(command + "-hang_rate", title, chart, 170 + 36 * labels.size());
  }

  private static Chart historyChart(String name, HistoryPlot plot) {
    int count = plot.values().size();
    XYSeries runs = new XYSeries("runs");
    for (int i = 0; i < count; i++) {
      runs.add(i, plot.values().get(i));
    }
    XYSeries levels = new XYSeries("level", false);
    for (int i = 0; i < plot.levels().size(); i++) {
      levels.add(plot.starts().get(i) - 0.5, plot.levels().get(i));
      levels.add(plot.starts().get(i + 1) - 0.5, plot.levels().get(i));
    }
    XYSeriesCollection data = new XYSeriesCollection(runs);
    data.addSeries(levels);

    NavigableMap<Double, String> ticks = new TreeMap<>();
    int runsPerTick = (count + 3) / 4;
    for (int i = 0; i < count; i += runsPerTick) {
      ticks.put((double) i, plot.names().get(i));
    }
    Scale x = new Scale("run", false, -0.5 - count * 0.02, count * 1.02 - 0.5, ticks);
    Scale y =
        Scale.spanning(
            "",
            runs.getMinY(),
            runs.getMaxY(),
            value -> Formats.withoutTrailingZeros(value, plot.unit()));

    XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer();
    JFreeChart chart = Theme.chart(plot.title(), plot.subtitle(), data, x, y, renderer);
    renderer.setSeriesLinesVisible(0, false);
    renderer.setSeriesShape(0, Theme.DOT);
    renderer.setSeriesPaint(0, TRANSLUCENT_BLUE);
    renderer.setSeriesShapesVisible(1, false);
    renderer.setSeriesStroke(1, new BasicStroke(2));
    return new Chart(name, plot.title(), chart, 340);
  }

  /** Only the first rows are shown, so the bars should be given with the worst first. */
  private void addBars(String name, String title, String caption, double margin, List<Bar> all) {
    List<String> labels =
        all.stream().map(Bar::label).distinct().limit(IntervalChart.MAX_ROWS).toList();
    List<Bar> bars = all.stream().filter(bar -> labels.contains(bar.label())).toList();
    if (!bars.isEmpty()) {
      charts.add(() -> barChart(name, title, caption, margin, bars));
    }
  }

  private Chart barChart(String name, String title, String caption, double margin, List<Bar> bars) {
    List<String> labels = bars.stream().map(Bar::label).distinct().toList();
    List<Verdict> verdicts = bars.stream().map(Bar::verdict).distinct().sorted().toList();
    Scale x = changeScale(margin, bars);
    XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
    verdicts.forEach(
        verdict -> data.addSeries(new XYIntervalSeries(verdict.toString(), false, true)));
    for (Bar bar : bars) {
      double low = x.place(Math.min(bar.oneEnd(), bar.otherEnd()));
      double high = x.place(Math.max(bar.oneEnd(), bar.otherEnd()));
      double y = -labels.indexOf(bar.label());
      data.getSeries(verdicts.indexOf(bar.verdict())).add(bar.value(), low, high, y, y, y);
    }

    XYErrorRenderer renderer = Theme.intervals(true);
    renderer.setDrawXError(bars.stream().anyMatch(bar -> bar.oneEnd() != bar.otherEnd()));
    String subtitle = caption + " The vertical line is the margin.";
    JFreeChart chart = Theme.chart(title, subtitle, data, x, rows(labels), renderer);
    for (int i = 0; i < verdicts.size(); i++) {
      renderer.setSeriesPaint(i, COLOURS.get(verdicts.get(i)));
    }
    chart.getXYPlot().addDomainMarker(Theme.marker(margin), Layer.BACKGROUND);
    return new Chart(command + "-" + name, title, chart, 170 + ROW_HEIGHT * labels.size());
  }

  /** Returns an axis that holds zero, the margin and every bar. */
  private static Scale changeScale(double margin, List<Bar> bars) {
    DoubleSummaryStatistics range = DoubleStream.of(0, margin).summaryStatistics();
    for (Bar bar : bars) {
      range.accept(bar.value());
      range.accept(clamp(bar.oneEnd()));
      range.accept(clamp(bar.otherEnd()));
    }
    return Scale.spanning(
        "better ← → worse",
        range.getMin(),
        range.getMax(),
        value -> Formats.withoutTrailingZeros(value, Metric.SHARE));
  }

  private static double clamp(double end) {
    return Math.max(-MAX_INTERVAL_END, Math.min(MAX_INTERVAL_END, end));
  }

  private static Scale rows(List<String> labels) {
    return Scale.rows(
        labels.stream()
            .map(label -> StringUtils.abbreviateMiddle(Formats.line(label), "…", MAX_LABEL_LENGTH))
            .toList());
  }
}
