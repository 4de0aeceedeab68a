package dev.shakedown.results.brief;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.folder.AtomicFile;
import dev.shakedown.results.folder.Json;
import dev.shakedown.results.report.ConsoleReport;
import dev.shakedown.results.report.JunitXml;
import dev.shakedown.results.report.Markdown;
import dev.shakedown.results.report.Reports;
import dev.shakedown.results.report.Table;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A verdict across runs, as every report of it shows it. */
public record ReportDocument(
    String command,
    Verdict verdict,
    boolean emulated,
    String account,
    Findings findings,
    List<Part> parts,
    List<JunitXml.Case> cases) {

  /** Where a part is shown. */
  public enum Place {
    EVERYWHERE,
    TEXT,
    PAGE
  }

  /**
   * A heading and what stands under it. The charts are drawn, and saved in a folder, only when they
   * are asked for.
   */
  public record Part(
      String title,
      Place place,
      List<String> notes,
      @Nullable Table table,
      Function<Path, ChartSet> charts) {
    public static Part of(String title, Place place, Table table, String... notes) {
      return new Part(
          title,
          place,
          List.of(notes),
          table.rows().isEmpty() ? null : table,
          folder -> ChartSet.NONE);
    }

    public static Part charts(String title, Function<Path, ChartSet> charts) {
      return new Part(title, Place.PAGE, List.of(), null, charts);
    }
  }

  /** What the template is given. */
  public record Drawn(ReportDocument brief, Map<Part, ChartSet> galleries) {}

  /** The same, as another command's result. */
  public ReportDocument of(String other) {
    return new ReportDocument(other, verdict, emulated, account, findings, parts, cases);
  }

  public String headline() {
    return (emulated ? "Emulated hardware. " : "") + findings.nameUnhealthyParts(null) + account;
  }

  public List<ReportLine> openingLines() {
    return ReportLine.of(findings);
  }

  /** For a terminal. The verdict comes last, where the eye is. */
  public String text() {
    List<String> lines = new ArrayList<>();
    for (Part part : partsFor(Place.TEXT)) {
      lines.add(part.title());
      lines.addAll(part.table() == null ? List.of() : ConsoleReport.layOut(part.table()));
      part.notes().forEach(note -> lines.add("  " + note));
      lines.add("");
    }
    lines.add(verdict.name() + "  " + headline());
    openingLines().forEach(line -> lines.add("  " + line.format()));
    return Formats.lines(lines);
  }

  /** Writes the data before any chart, and returns a warning for whatever could not be drawn. */
  public Set<String> write(Object asJson, Path folder, boolean withCharts) throws IOException {
    AtomicFile.write(folder.resolve("summary.json"), Json.write(asJson));
    AtomicFile.write(folder.resolve("summary.md"), markdown());
    AtomicFile.write(folder.resolve("junit.xml"), junit());
    new VerdictFolder(folder).removeEarlierCharts();
    Map<Part, ChartSet> galleries = new LinkedHashMap<>();
    partsFor(Place.PAGE)
        .forEach(
            part ->
                galleries.put(
                    part,
                    withCharts ? part.charts().apply(folder.resolve("charts")) : ChartSet.NONE));
    galleries
        .entrySet()
        .removeIf(
            each ->
                each.getKey().table() == null
                    && each.getKey().notes().isEmpty()
                    && each.getValue().equals(ChartSet.NONE));
    StringOutput html = new StringOutput();
    TemplateEngine.createPrecompiled(ContentType.Html)
        .render("brief.jte", new Drawn(this, galleries), html);
    AtomicFile.write(folder.resolve(Reports.PAGE), html.toString());
    return galleries.values().stream()
        .flatMap(chartSet -> chartSet.problems().stream())
        .collect(Collectors.toSet());
  }

  private String markdown() {
    List<String> blocks =
        new ArrayList<>(
            List.of(
                "# Shakedown " + command + ": " + verdict.name(),
                Markdown.text(headline()),
                openingLines().stream().map(Markdown::item).collect(joining("\n"))));
    for (Part part : partsFor(Place.TEXT)) {
      blocks.add("## " + Markdown.text(part.title()));
      blocks.add(part.table() == null ? "" : Markdown.table(part.table()));
      part.notes().forEach(note -> blocks.add(Markdown.text(note)));
    }
    return blocks.stream().filter(block -> !block.isEmpty()).collect(joining("\n\n", "", "\n"));
  }

  /** Its first case is the verdict, so that nothing which decided that is left without one. */
  private String junit() {
    JunitXml.Case whole = JunitXml.Case.of("shakedown", command, verdict, openingLines());
    return new JunitXml(
            "shakedown " + command,
            emulated,
            "shakedown",
            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
            0,
            Map.of(),
            Stream.concat(Stream.of(whole), cases.stream()).toList(),
            openingLines())
        .xml();
  }

  private List<Part> partsFor(Place place) {
    return parts.stream()
        .filter(part -> part.place() == place || part.place() == Place.EVERYWHERE)
        .filter(part -> place == Place.PAGE || part.table() != null || !part.notes().isEmpty())
        .toList();
  }
}
