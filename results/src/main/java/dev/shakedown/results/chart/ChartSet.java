package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.FileErrors;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import javax.xml.parsers.ParserConfigurationException;

/**
 * The charts of one scenario, or of the telemetry.
 *
 * @param problems why any are missing
 */
public record ChartSet(List<RenderedChart> charts, Set<String> problems) {
  public static final ChartSet NONE = new ChartSet(List.of(), Set.of());

  /**
   * Draws them, and saves each in the folder. A chart that fails is a problem and nothing worse.
   */
  public static ChartSet draw(ScenarioResults section, boolean emulated, Path folder) {
    ChartSelector figures = new ChartSelector(section);
    ChartSet chartSet = draw(figures::all, emulated, folder);
    if (figures.omitsPoints()) {
      chartSet.problems.add("There are too many points to chart them all.");
    }
    return chartSet;
  }

  public static ChartSet drawTelemetry(Summary summary, Path folder) {
    return summary.gpus().isEmpty()
        ? NONE
        : draw(() -> TelemetryCharts.of(summary), summary.emulated(), folder);
  }

  static ChartSet draw(Supplier<List<Supplier<Chart>>> figures, boolean emulated, Path folder) {
    List<RenderedChart> charts = new ArrayList<>();
    Set<String> problems = new LinkedHashSet<>();
    attempt(
        problems,
        () -> {
          requireNonNull(Typeface.PLAIN); // before anything else wakes AWT
          for (Supplier<Chart> figure : figures.get()) {
            attempt(
                problems,
                () ->
                    charts.add(
                        save(emulated ? figure.get().markedEmulated() : figure.get(), folder)));
          }
          return charts;
        });
    return new ChartSet(charts, problems);
  }

  private static RenderedChart save(Chart chart, Path folder)
      throws IOException, ParserConfigurationException {
    String svg = ChartRenderer.svg(chart);
    Files.createDirectories(folder);
    AtomicFile.write(folder.resolve(chart.name() + ".svg"), svg);
    Files.write(folder.resolve(chart.name() + ".png"), ChartRenderer.png(chart));
    return new RenderedChart(chart.name(), chart.title(), svg);
  }

  private static void attempt(Set<String> problems, Callable<?> work) {
    try {
      work.call();
    } catch (Exception | Error e) { // AWT reports a missing library as an Error
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      String why =
          cause instanceof IOException failure ? FileErrors.explain(failure) : cause.toString();
      problems.add(
          "A chart could not be drawn ("
              + Formats.line(why)
              + "). Run 'shakedown report' on this folder from another machine.");
    }
  }
}
