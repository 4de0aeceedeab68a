package dev.shakedown.results.trend;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.results.brief.ReportDocument;
import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.chart.HistoryPlot;
import dev.shakedown.results.chart.VerdictCharts;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.report.JunitXml;
import dev.shakedown.results.report.Table;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/**
 * The verdict on a history of runs. Its changes are in the order of their nodes, figures and times.
 */
public record Trend(
    Verdict verdict,
    boolean emulated,
    double margin,
    List<Finding> findings,
    List<NotChecked> notChecked,
    List<Change> changes,
    @JsonIgnore List<Line> lines,
    @JsonIgnore int runs) {
  private static final int MAX_IN_TEXT = 40;
  private static final int MAX_CHARTS = 8;
  private static final int MAX_SKETCHES = 1000;

  /** A series with its changes. */
  record Line(NodeHistory history, Series series, List<Change> changes) {
    int interest() {
      return changes.stream().anyMatch(Change::isOpen) ? 0 : changes.isEmpty() ? 2 : 1;
    }
  }

  public static Trend of(
      RunSet runSet, Thresholds thresholds, Acknowledgements acknowledgements, Instant now) {
    Findings.Builder findings = new Findings.Builder();
    findings.addAll(runSet.leftOut());
    List<Line> lines = new ArrayList<>();
    runSet
        .byNode()
        .forEach(
            (node, runs) -> {
              NodeHistory history = new NodeHistory(node, runs, thresholds);
              history.series.forEach(
                  series ->
                      lines.add(
                          new Line(history, series, history.changes(series, acknowledgements))));
              findings.addAll(HistoryFindings.of(history, now, acknowledgements));
            });
    List<Change> changes = lines.stream().flatMap(line -> line.changes().stream()).toList();
    for (Change change : changes) {
      String point = change.subject().format();
      if (change.weight() == Verdict.FAIL) {
        findings.add(
            Finding.failure(FindingKind.REGRESSION, point, sentence(change))
                .on(change.node())
                .about(change.subject().part(change.part())));
      } else if (change.weight() == Verdict.INCONCLUSIVE) {
        findings.add(NotChecked.required(point, sentence(change)).on(change.node()));
      }
    }
    Findings all = findings.build();
    return new Trend(
        Verdict.of(all),
        runSet.emulated(),
        thresholds.margin(),
        all.found(),
        all.notChecked(),
        changes,
        lines,
        runSet.runs().size());
  }

  public ReportDocument brief() {
    PointLabels labels =
        new PointLabels(lines.stream().map(line -> line.series().subject()).toList());
    List<Change> worstFirst =
        changes.stream()
            .sorted(
                Comparator.comparing((Change change) -> !change.isOpen())
                    .thenComparing(Change::index, Comparator.reverseOrder()))
            .toList();
    List<Line> telling = lines.stream().sorted(Comparator.comparingInt(Line::interest)).toList();
    List<String> toAdd =
        worstFirst.stream()
            .filter(Change::isOpen)
            .map(Change::acknowledgement)
            .limit(MAX_IN_TEXT)
            .toList();
    List<ReportDocument.Part> parts =
        new ArrayList<>(
            List.of(
                changesPart(ReportDocument.Place.TEXT, worstFirst, MAX_IN_TEXT, labels),
                changesPart(ReportDocument.Place.PAGE, worstFirst, MAX_SKETCHES, labels)));
    if (!toAdd.isEmpty()) {
      parts.add(
          new ReportDocument.Part(
              "To acknowledge, add to the file of --acknowledged",
              ReportDocument.Place.EVERYWHERE,
              toAdd,
              null,
              folder -> ChartSet.NONE));
    }
    parts.add(
        ReportDocument.Part.charts(
            "The figures that changed",
            folder -> {
              VerdictCharts charts = new VerdictCharts("trend");
              telling.stream()
                  .filter(line -> !line.changes().isEmpty())
                  .limit(MAX_CHARTS)
                  .forEach(line -> charts.history(plot(line, labels)));
              return charts.draw(emulated, folder);
            }));
    parts.add(
        ReportDocument.Part.charts(
            telling.size() > MAX_SKETCHES
                ? "The first " + Formats.count(MAX_SKETCHES, "figure")
                : "Every figure",
            folder ->
                new ChartSet(
                    telling.stream()
                        .limit(MAX_SKETCHES)
                        .map(line -> plot(line, labels).sketch())
                        .toList(),
                    Set.of())));
    String account =
        Formats.count(runs, "run")
            + ", "
            + Formats.count(lines.size(), "figure")
            + ", "
            + Formats.count(changes.size(), "change")
            + "; regressions that stand unacknowledged: "
            + changes.stream().filter(Change::isOpen).count()
            + ".";
    return new ReportDocument(
        "trend", verdict, emulated, account, new Findings(findings, notChecked), parts, cases());
  }

  private List<JunitXml.Case> cases() {
    return lines.stream()
        .map(
            line ->
                JunitXml.Case.of(
                    line.history().node,
                    line.series().subject().format() + " " + line.series().gauge().name(),
                    0,
                    line.changes().stream().map(Change::weight).reduce(Verdict.PASS, Verdict::and),
                    line.changes().stream().filter(Change::isOpen).map(Trend::sentence).toList()))
        .toList();
  }

  private static ReportDocument.Part changesPart(
      ReportDocument.Place place, List<Change> changes, int most, PointLabels labels) {
    Table table =
        new Table(
            List.of(
                "verdict", "state", "since", "node", "point", "figure", "level", "changed then"),
            8,
            changes.stream()
                .limit(most)
                .map(
                    change ->
                        new Table.Row(
                            List.of(
                                change.verdict().toString(),
                                change.verdict() == Change.Direction.IMPROVED
                                    ? ""
                                    : !change.stands()
                                        ? "past"
                                        : change.acknowledged() ? "acknowledged" : "stands",
                                change.when(),
                                change.node(),
                                labels.of(change.subject()),
                                change.metric(),
                                change.size(),
                                change.cause()),
                            false))
                .toList());
    return changes.isEmpty() || changes.size() > most
        ? ReportDocument.Part.of(
            "Changes",
            place,
            table,
            changes.isEmpty() ? "None." : "summary.json has " + (changes.size() - most) + " more.")
        : ReportDocument.Part.of("Changes", place, table);
  }

  private static HistoryPlot plot(Line line, PointLabels labels) {
    Series series = line.series();
    return new HistoryPlot(
        line.history().node + ": " + labels.of(series.subject()) + " " + series.gauge().name(),
        "The line joins its levels; " + series.gauge().better() + " is better.",
        series.gauge().unit(),
        series.runs().stream().map(line.history()::nameOf).toList(),
        series.values(),
        series.starts(),
        series.levels());
  }

  private static String sentence(Change change) {
    return change.metric()
        + " regressed at "
        + change.when()
        + ", "
        + change.size()
        + (change.coincides().isEmpty() ? "" : ", with " + change.cause())
        + (change.hostLoad() == null ? "" : ". " + change.hostLoad());
  }
}
