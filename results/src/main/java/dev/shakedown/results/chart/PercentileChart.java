package dev.shakedown.results.chart;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.text.Formats;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Charts a latency by percentile, on an axis that stretches the tail. */
final class PercentileChart {
  private static final int STEPS_PER_NINE = 24;

  private PercentileChart() {}

  static Chart of(String name, String subject, Latency latency, Map<String, Histogram> curves) {
    long mostSamples = 0;
    long lowestNs = Long.MAX_VALUE;
    long highestNs = 0;
    for (Histogram histogram : curves.values()) {
      mostSamples = Math.max(mostSamples, histogram.getTotalCount());
      lowestNs = Math.min(lowestNs, histogram.getMinValue());
      highestNs = Math.max(highestNs, histogram.getMaxValue());
    }
    // A logarithmic axis cannot reach zero.
    double lowest = (double) Math.max(1, lowestNs);
    double highest = (double) Math.max(1, highestNs);
    Scale times =
        highest / lowest > 5
            ? Scale.logarithmic(latency.title(), Formats.NANOS, lowest, highest)
            : Scale.linear(latency.title(), Formats.NANOS, highest);

    XYSeriesCollection data = new XYSeriesCollection();
    curves.forEach((label, histogram) -> data.addSeries(curve(label, histogram, times)));
    String title = subject + ": " + latency.title() + " by percentile";
    JFreeChart chart =
        Theme.chart(
            title,
            "The samples of all trials. Each line ends at its slowest sample.",
            data,
            Scale.percentiles(Math.log10((double) mostSamples)),
            times,
            new XYLineAndShapeRenderer(true, false));
    return new Chart(name, title, chart, Chart.DEFAULT_HEIGHT);
  }

  /** A curve ends where its samples do: 1,000 samples reach 99.9%, which is three nines. */
  private static XYSeries curve(String label, Histogram histogram, Scale times) {
    XYSeries curve = new XYSeries(Formats.line(label));
    double lastNines = Math.log10((double) histogram.getTotalCount());
    for (int step = 0; step < lastNines * STEPS_PER_NINE; step++) {
      double nines = (double) step / STEPS_PER_NINE;
      double percentile = 100 - 100 / Math.pow(10, nines);
      curve.add(nines, times.place((double) histogram.getValueAtPercentile(percentile)));
    }
    curve.add(lastNines, times.place((double) histogram.getMaxValue()));
    return curve;
  }
}
