package dev.shakedown.results.chart;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.PortUse;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.text.Formats;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Charts the sockets by state over time, beside the ephemeral ports that they take. */
final class SocketChart {
  private record Line(String label, ToLongFunction<PortSample> count) {}

  private static final List<Line> LINES =
      List.of(
          new Line("ports in use", sample -> sample.get(PortField.IN_USE)),
          new Line("TIME_WAIT", sample -> sample.sockets(PortField.TIME_WAIT_V4)),
          new Line("established", sample -> sample.sockets(PortField.ESTABLISHED_V4)),
          new Line("listening", sample -> sample.sockets(PortField.LISTEN_V4)),
          new Line("CLOSE_WAIT", sample -> sample.sockets(PortField.CLOSE_WAIT_V4)),
          new Line("other", sample -> sample.sockets(PortField.OTHER_V4)));

  private SocketChart() {}

  /**
   * Returns the samples of the fullest network: those of a whole hunt, or of one trial of a run.
   */
  static List<PortSample> samplesOf(ScenarioResults results) {
    List<PortUse> all =
        results.results().stream().map(PointResult::ports).filter(Objects::nonNull).toList();
    PortUse fullest = Collections.max(all, Comparator.comparingDouble(PortUse::share));
    if (!results.header().plan().isHunt()) {
      return fullest.samples();
    }
    return all.stream()
        .filter(use -> use.peak(PortField.RANGE) == fullest.peak(PortField.RANGE))
        .flatMap(use -> Stream.concat(use.samples().stream(), Stream.of(use.fullest())))
        .sorted(Comparator.comparingLong(PortSample::atNs))
        .toList();
  }

  static Chart of(ScenarioResults results, List<PortSample> samples) {
    XYSeriesCollection data = new XYSeriesCollection();
    for (Line line : LINES) {
      XYSeries series = new XYSeries(line.label());
      samples.forEach(
          sample -> series.add((double) sample.atNs(), (double) line.count().applyAsLong(sample)));
      if (series.getMaxY() > 0 || data.getSeriesCount() == 0) {
        data.addSeries(series);
      }
    }
    PortSample last = samples.get(samples.size() - 1);
    double range = (double) last.get(PortField.RANGE);
    boolean crowded = samples.stream().anyMatch(PortSample::isCrowded);
    boolean hunt = results.header().plan().isHunt();
    String title = results.scenario().name() + ": TCP sockets by state";
    String caption =
        "IPv4 and IPv6 together"
            + (hunt ? "" : ", in the trial that used the most ports")
            + ". The range has "
            + Formats.count((long) range, "ephemeral port")
            + (crowded ? " (the horizontal line)." : ".");
    Scale x =
        Scale.linear(
            "time into the " + (hunt ? "run" : "trial"), Formats.NANOS, (double) last.atNs());
    double top =
        Math.max(crowded ? range : Quantity.MIN_COUNT_AXIS, data.getRangeUpperBound(false));
    Scale y = Scale.linear("sockets or ports", Metric.COUNT, top);
    JFreeChart chart =
        Theme.chart(title, caption, data, x, y, new XYLineAndShapeRenderer(true, false));
    if (crowded) {
      chart.getXYPlot().addRangeMarker(Theme.marker(range));
    }
    return new Chart(results.scenario().name() + "-sockets", title, chart, Chart.DEFAULT_HEIGHT);
  }
}
