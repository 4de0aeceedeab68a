package dev.shakedown.results.chart;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.text.Formats;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** A latency by percentile, on an axis that stretches the tail. */
final class PercentileChart {
  private static final int STEPS_PER_NINE = 24;

  private PercentileChart() {}

  /** Each curve ends where its samples do: 1,000 of them reach 99.9%. */
  static Chart of(String name, String subject, Latency latency, Map<String, Histogram> curves) {
    double nines =
        Math.log10(
            (double)
                curves.values().stream().mapToLong(Histogram::getTotalCount).max().orElseThrow());
    double lowest =
        Math.max(
            1,
            (double)
                curves.values().stream().mapToLong(Histogram::getMinValue).min().orElseThrow());
    double highest =
        Math.max(
            1,
            (double)
                curves.values().stream().mapToLong(Histogram::getMaxValue).max().orElseThrow());
    Scale times =
        highest / lowest > 5
            ? Scale.logarithmic(latency.title(), Formats.NANOS, lowest, highest)
            : Scale.linear(latency.title(), Formats.NANOS, highest);

    XYSeriesCollection data = new XYSeriesCollection();
    curves.forEach(
        (label, histogram) -> {
          XYSeries curve = new XYSeries(Formats.line(label));
          double end = Math.log10((double) histogram.getTotalCount());
          for (int step = 0; step < end * STEPS_PER_NINE; step++) {
            double at = (double) step / STEPS_PER_NINE;
            curve.add(
                at,
                times.place((double) histogram.getValueAtPercentile(100 - 100 / Math.pow(10, at))));
          }
          curve.add(end, times.place((double) histogram.getMaxValue()));
          data.addSeries(curve);
        });
    String title = subject + ": " + latency.title() + " by percentile";
    JFreeChart chart =
        Theme.chart(
            title,
            "All trials merged. Each line ends at its slowest sample.",
            data,
            Scale.percentiles(nines),
            times,
            new XYLineAndShapeRenderer(true, false));
    return new Chart(name, title, chart, Chart.DEFAULT_HEIGHT);
  }
}
