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
import java.util.stream.IntStream;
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

/**
 * The charts of a verdict across runs, gathered and then drawn. Of rows, each shows only the first.
 */
public final class VerdictCharts {
  private static final int ROW_HEIGHT = 26;
  private static final int MAX_LABEL_LENGTH = 46;

  /** Further out, one wild interval would squeeze all the others. */
  private static final double WIDEST = 1;

  /** Dots are drawn over lines, and must let them show. */
  private static final Color FAINT = new Color(0x800072B2, true);

  private static final Map<Verdict, Color> TONES =
      Map.of(
          Verdict.PASS,
          new Color(0x0072B2),
          Verdict.FAIL,
          new Color(0xD55E00),
          Verdict.INCONCLUSIVE,
          new Color(0x8C8C8C));

  private final String command;
  private final List<Supplier<Chart>> figures = new ArrayList<>();

  /**
   * A share by which something is worse, with the ends of its interval. Those of one label share a
   * row.
   */
  public record Bar(String label, Verdict verdict, double value, double oneEnd, double otherEnd) {}

  public VerdictCharts(String command) {
    this.command = command;
  }

  public ChartSet draw(boolean emulated, Path folder) {
    return figures.isEmpty() ? ChartSet.NONE : ChartSet.draw(() -> figures, emulated, folder);
  }

  public void forest(double margin, List<Bar> bars) {
    addBars(
        "ratios",
        "NEW against BASE",
        "With 95% intervals. Worse is to the right, whichever way a figure runs.",
        margin,
        bars);
  }

  public void fleet(double margin, List<Bar> bars) {
    addBars(
        "nodes",
        "Nodes against the median of identical nodes",
        "A dot for each node.",
        margin,
        bars);
  }

  /** Each list is BASE's and then NEW's. */
  public void hangRates(Map<String, List<Rate>> rates) {
    List<String> labels = rates.keySet().stream().limit(IntervalChart.MAX_ROWS).toList();
    if (labels.isEmpty()) {
      return;
    }
    figures.add(
        () -> {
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
          JFreeChart chart =
              Theme.chart(
                  "Hang rates",
                  "With exact 95% intervals.",
                  data,
                  Scale.linear("hang rate", Metric.SHARE, highest),
                  rows(labels),
                  Theme.intervals(true));
          return new Chart(command + "-hang_rate", "Hang rates", chart, 170 + 36 * labels.size());
        });
  }

  public void percentiles(String subject, String latency, Histogram base, Histogram next) {
    String name = command + "-percentiles-" + (figures.size() + 1);
    if (base.getTotalCount() > 1 && next.getTotalCount() > 1) {
      figures.add(
          () ->
              PercentileChart.of(
                  name,
                  subject,
                  new Latency(latency, latency),
                  new TreeMap<>(Map.of("BASE", base, "NEW", next))));
    }
  }

  public void history(HistoryPlot plot) {
    String name = command + "-" + (figures.size() + 1);
    figures.add(
        () -> {
          XYSeries runs = new XYSeries("runs");
          XYSeries levels = new XYSeries("level", false);
          IntStream.range(0, plot.values().size()).forEach(i -> runs.add(i, plot.values().get(i)));
          for (int i = 0; i < plot.levels().size(); i++) {
            levels.add(plot.starts().get(i) - 0.5, plot.levels().get(i));
            levels.add(plot.starts().get(i + 1) - 0.5, plot.levels().get(i));
          }
          XYSeriesCollection data = new XYSeriesCollection(runs);
          data.addSeries(levels);
          int count = plot.values().size();
          NavigableMap<Double, String> ticks = new TreeMap<>();
          IntStream.iterate(0, i -> i < count, i -> i + (count + 3) / 4)
              .forEach(i -> ticks.put((double) i, plot.names().get(i)));
          XYLineAndShapeRenderer renderer = new XYLineAndShapeRenderer();
          JFreeChart chart =
              Theme.chart(
                  plot.title(),
                  plot.subtitle(),
                  data,
                  new Scale("run", false, -0.5 - count * 0.02, count * 1.02 - 0.5, ticks),
                  Scale.spanning(
                      "",
                      runs.getMinY(),
                      runs.getMaxY(),
                      value -> Formats.round(value, plot.unit())),
                  renderer);
          renderer.setSeriesLinesVisible(0, false);
          renderer.setSeriesShape(0, Theme.DOT);
          renderer.setSeriesPaint(0, FAINT);
          renderer.setSeriesShapesVisible(1, false);
          renderer.setSeriesStroke(1, new BasicStroke(2));

          return new Chart(name, plot.title(), chart, 340);
        });
  }

  private void addBars(String name, String title, String method, double margin, List<Bar> all) {
    List<String> labels =
        all.stream().map(Bar::label).distinct().limit(IntervalChart.MAX_ROWS).toList();
    List<Bar> bars = all.stream().filter(bar -> labels.contains(bar.label())).toList();
    if (bars.isEmpty()) {
      return;
    }
    figures.add(
        () -> {
          DoubleSummaryStatistics ends =
              bars.stream()
                  .flatMapToDouble(
                      bar ->
                          DoubleStream.of(
                              bar.value(), within(bar.oneEnd()), within(bar.otherEnd()), margin, 0))
                  .summaryStatistics();
          Scale x =
              Scale.spanning(
                  "better ← → worse",
                  ends.getMin(),
                  ends.getMax(),
                  value -> Formats.round(value, Metric.SHARE));
          XYIntervalSeriesCollection data = new XYIntervalSeriesCollection();
          List<Verdict> verdicts = bars.stream().map(Bar::verdict).distinct().sorted().toList();
          for (Verdict verdict : verdicts) {
            XYIntervalSeries series = new XYIntervalSeries(verdict.toString(), false, true);
            bars.stream()
                .filter(bar -> bar.verdict() == verdict)
                .forEach(
                    bar -> {
                      double y = -labels.indexOf(bar.label());
                      series.add(
                          bar.value(),
                          x.place(Math.min(bar.oneEnd(), bar.otherEnd())),
                          x.place(Math.max(bar.oneEnd(), bar.otherEnd())),
                          y,
                          y,
                          y);
                    });
            data.addSeries(series);
          }
          XYErrorRenderer renderer = Theme.intervals(true);
          renderer.setDrawXError(bars.stream().anyMatch(bar -> bar.oneEnd() != bar.otherEnd()));
          JFreeChart chart =
              Theme.chart(
                  title,
                  method + " The upright line is the margin.",
                  data,
                  x,
                  rows(labels),
                  renderer);
          IntStream.range(0, verdicts.size())
              .forEach(i -> renderer.setSeriesPaint(i, TONES.get(verdicts.get(i))));
          chart.getXYPlot().addDomainMarker(Theme.marker(margin), Layer.BACKGROUND);
          return new Chart(command + "-" + name, title, chart, 170 + ROW_HEIGHT * labels.size());
        });
  }

  private static double within(double end) {
    return Math.max(-WIDEST, Math.min(WIDEST, end));
  }

  private static Scale rows(List<String> labels) {
    return Scale.rows(
        labels.stream()
            .map(label -> StringUtils.abbreviateMiddle(Formats.line(label), "…", MAX_LABEL_LENGTH))
            .toList());
  }
}
