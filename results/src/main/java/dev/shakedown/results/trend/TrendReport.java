package dev.shakedown.results.trend;

import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.chart.HistoryPlot;
import dev.shakedown.results.chart.VerdictCharts;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.document.Block;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.Table;
import dev.shakedown.results.document.TestCase;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.report.VerdictReport;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Builds the report of {@code trend}. */
final class TrendReport {
  private static final int MAX_IN_TEXT = 40;
  private static final int MAX_CHARTS = 8;
  private static final int MAX_SKETCHES = 1000;

  private final Trend trend;
  private final List<Trend.MetricHistory> lines;
  private final List<Change> changes;

  TrendReport(Trend trend) {
    this.trend = trend;
    this.lines = trend.metrics();
    this.changes = trend.changes();
  }

  ReportDocument write() {
    PointLabels labels =
        new PointLabels(lines.stream().map(line -> line.series().pointKey()).toList());
    List<Change> worstFirst =
        changes.stream()
            .sorted(
                Comparator.comparing((Change change) -> !change.isOpen())
                    .thenComparing(Change::index, Comparator.reverseOrder()))
            .toList();
    List<Trend.MetricHistory> telling =
        lines.stream().sorted(Comparator.comparingInt(Trend.MetricHistory::interest)).toList();
    List<String> toAdd =
        worstFirst.stream()
            .filter(Change::isOpen)
            .map(Change::acknowledgement)
            .limit(MAX_IN_TEXT)
            .toList();
    List<Section> sections =
        new ArrayList<>(
            List.of(
                changesSection(Section.ShownIn.TEXT, worstFirst, MAX_IN_TEXT, labels),
                changesSection(Section.ShownIn.PAGE, worstFirst, MAX_SKETCHES, labels)));
    if (!toAdd.isEmpty()) {
      sections.add(
          Section.of(
              "To acknowledge, add to the file of --acknowledged",
              Block.Code.whole(Formats.lines(toAdd))));
    }
    sections.add(
        Section.of(
            "The figures that changed",
            new Block.Charts(
                folder -> {
                  VerdictCharts charts = new VerdictCharts("trend");
                  telling.stream()
                      .filter(line -> !line.changes().isEmpty())
                      .limit(MAX_CHARTS)
                      .forEach(line -> charts.history(plot(line, labels)));
                  return charts.draw(trend.emulated(), folder);
                })));
    sections.add(
        Section.of(
            telling.size() > MAX_SKETCHES
                ? "The first " + Formats.count(MAX_SKETCHES, "figure")
                : "Every figure",
            new Block.Charts(
                folder ->
                    new ChartSet(
                        telling.stream()
                            .limit(MAX_SKETCHES)
                            .map(line -> plot(line, labels).sketch())
                            .toList(),
                        Set.of()))));
    return VerdictReport.of(
        "trend",
        trend.verdict(),
        trend.emulated(),
        conclusion(),
        new Findings(trend.findings(), trend.notChecked()),
        sections,
        cases());
  }

  private String conclusion() {
    return Formats.count(trend.runCount(), "run")
        + ", "
        + Formats.count(lines.size(), "figure")
        + ", "
        + Formats.count(changes.size(), "change")
        + "; regressions that stand unacknowledged: "
        + changes.stream().filter(Change::isOpen).count()
        + ".";
  }

  private List<TestCase> cases() {
    return lines.stream()
        .map(
            line ->
                TestCase.of(
                    line.history().node,
                    line.series().pointKey().format() + " " + line.series().measure().name(),
                    line.changes().stream()
                        .map(Change::asVerdict)
                        .reduce(Verdict.PASS, Verdict::and),
                    line.changes().stream().filter(Change::isOpen).map(Trend::sentence).toList()))
        .toList();
  }

  private static Section changesSection(
      Section.ShownIn place, List<Change> changes, int most, PointLabels labels) {
    Table table =
        new Table(
            List.of(
                "verdict", "state", "since", "node", "point", "figure", "level", "changed then"),
            8,
            changes.stream()
                .limit(most)
                .map(
                    change ->
                        Table.Row.of(
                                change.verdict().toString(),
                                change.verdict() == Change.Direction.IMPROVED
                                    ? ""
                                    : !change.stands()
                                        ? "past"
                                        : change.acknowledged() ? "acknowledged" : "stands",
                                change.when(),
                                change.node(),
                                labels.of(change.pointKey()),
                                change.metric(),
                                change.formatLevels(),
                                change.formatCoinciding())
                            .withTone(
                                0,
                                change.verdict() == Change.Direction.IMPROVED
                                    ? Verdict.PASS
                                    : Verdict.FAIL))
                .toList());
    List<Block> blocks = new ArrayList<>(List.of(table));
    if (changes.isEmpty()) {
      blocks.add(new Block.Paragraph("None."));
    } else if (changes.size() > most) {
      blocks.add(new Block.Paragraph("summary.json has " + (changes.size() - most) + " more."));
    }
    return Section.of("Changes", blocks).onlyIn(place);
  }

  private static HistoryPlot plot(Trend.MetricHistory line, PointLabels labels) {
    Series series = line.series();
    return new HistoryPlot(
        line.history().node + ": " + labels.of(series.pointKey()) + " " + series.measure().name(),
        "The line joins its levels; " + series.measure().better() + " is better.",
        series.measure().unit(),
        series.runIndices().stream().map(line.history()::nameOf).toList(),
        series.values(),
        series.levelStarts(),
        series.levels());
  }
}
