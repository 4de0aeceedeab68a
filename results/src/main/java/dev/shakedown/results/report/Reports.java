package dev.shakedown.results.report;

import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.folder.Json;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Summary;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Writes every file that is derived from a run's record. */
public final class Reports {
  public static final String PAGE = "report.html";

  private Reports() {}

  /** Writes the data before any chart, and returns a warning for whatever could not be drawn. */
  public static Set<String> write(Summary summary, Path folder, boolean withCharts)
      throws IOException {
    AtomicFile.write(folder.resolve("summary.json"), Json.write(summary));
    AtomicFile.write(folder.resolve("summary.csv"), CsvReport.of(summary));
    AtomicFile.write(folder.resolve("summary.md"), MarkdownReport.of(summary));
    AtomicFile.write(folder.resolve("junit.xml"), JunitReport.of(summary));
    AtomicFile.write(folder.resolve("metrics.prom"), PrometheusReport.of(summary));

    Path charts = folder.resolve("charts");
    List<HtmlModel.Part> parts = new ArrayList<>();
    Set<String> warnings = new LinkedHashSet<>();
    for (ScenarioResults section : ScenarioResults.of(summary)) {
      removeCharts(charts, section.scenario().name() + "-");
      ChartSet chartSet =
          withCharts ? ChartSet.draw(section, summary.emulated(), charts) : ChartSet.NONE;
      warnings.addAll(chartSet.problems());
      parts.add(new HtmlModel.Part(section, Table.of(section), chartSet));
    }
    ChartSet telemetry = withCharts ? ChartSet.drawTelemetry(summary, charts) : ChartSet.NONE;
    warnings.addAll(telemetry.problems());
    AtomicFile.write(folder.resolve(PAGE), new HtmlModel(summary, parts, telemetry).render());
    return warnings;
  }

  /** A resumed run can call for other charts than its first part did. */
  private static void removeCharts(Path charts, String prefix) throws IOException {
    if (Files.isDirectory(charts)) {
      try (DirectoryStream<Path> pictures = Files.newDirectoryStream(charts, "*.{png,svg}")) {
        for (Path picture : pictures) {
          if (picture.getFileName().toString().startsWith(prefix)) {
            Files.delete(picture);
          }
        }
      }
    }
  }
}
