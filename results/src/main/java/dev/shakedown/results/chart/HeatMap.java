package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.Metric;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.text.Formats;
import java.awt.Color;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.annotations.XYBoxAnnotation;
import org.jfree.chart.annotations.XYTextAnnotation;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.xy.XYSeriesCollection;

/** The hang rate for each way of stopping a client, against the phase in which it was stopped. */
final class HeatMap {
  static final String ROW_AXIS = "stop";
  static final String COLUMN_AXIS = "phase";
  static final int MAX_ROWS = 12;

  private static final int ROW_HEIGHT = 46;
  private static final Color CLEAN = new Color(0xF0F2F4);
  private static final Color PALEST = new Color(0xFDE3CF);
  private static final Color DEEPEST = new Color(0xEE7733);

  private HeatMap() {}

  /** Each row's label, with its results. */
  static Map<String, List<PointResult>> rows(ScenarioResults section) {
    List<String> axes =
        section.scenario().axes().keySet().stream()
            .filter(
                axis ->
                    axis.equals(ROW_AXIS)
                        || (section.varyingAxes().contains(axis) && !axis.equals(COLUMN_AXIS)))
            .toList();
    return section.results().stream()
        .filter(result -> result.hangRate() != null)
        .collect(
            Collectors.groupingBy(
                result -> section.label(result, axes), LinkedHashMap::new, Collectors.toList()));
  }

  static Chart of(
      String name, ScenarioResults section, List<Map.Entry<String, List<PointResult>>> rows) {
    List<String> phases = section.results().stream().map(HeatMap::phaseOf).distinct().toList();
    double worst =
        section.results().stream()
            .map(PointResult::hangRate)
            .filter(Objects::nonNull)
            .mapToDouble(Rate::value)
            .max()
            .orElse(0);
    String title = section.scenario().name() + ": hang rate by stop and phase";
    JFreeChart chart =
        Theme.chart(
            title,
            "Trials that hung, of those that counted.",
            new XYSeriesCollection(),
            Scale.columns(phases),
            Scale.rows(rows.stream().map(Map.Entry::getKey).toList()),
            new XYLineAndShapeRenderer());
    XYPlot plot = chart.getXYPlot();
    plot.setDomainGridlinesVisible(false);
    plot.setRangeGridlinesVisible(false);
    for (int row = 0; row < rows.size(); row++) {
      for (PointResult result : rows.get(row).getValue()) {
        addCell(
            plot, phases.indexOf(phaseOf(result)), -row, requireNonNull(result.hangRate()), worst);
      }
    }
    return new Chart(name, title, chart, 110 + ROW_HEIGHT * rows.size());
  }

  private static void addCell(XYPlot plot, double x, double y, Rate rate, double worst) {
    Color fill = rate.events() == 0 ? CLEAN : shade(rate.value() / worst);
    plot.addAnnotation(
        new XYBoxAnnotation(x - 0.48, y - 0.46, x + 0.48, y + 0.46, null, null, fill));
    addText(plot, Formats.value(rate.value(), Metric.SHARE), x, y + 0.18);
    addText(plot, rate.events() + "/" + rate.trials(), x, y - 0.2);
  }

  static void addText(XYPlot plot, String text, double x, double y) {
    XYTextAnnotation label = new XYTextAnnotation(text, x, y);
    label.setFont(Typeface.PLAIN);
    label.setPaint(Theme.TEXT);
    plot.addAnnotation(label);
  }

  static Color shade(double share) {
    ToIntFunction<ToIntFunction<Color>> mix =
        part ->
            (int)
                Math.round(
                    part.applyAsInt(PALEST) * (1 - share) + part.applyAsInt(DEEPEST) * share);
    return new Color(
        mix.applyAsInt(Color::getRed),
        mix.applyAsInt(Color::getGreen),
        mix.applyAsInt(Color::getBlue));
  }

  private static String phaseOf(PointResult result) {
    return result.params().getOrDefault(COLUMN_AXIS, "");
  }
}
