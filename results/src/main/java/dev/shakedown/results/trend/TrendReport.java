package dev.shakedown.results.trend;

import static java.util.stream.Collectors.joining;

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
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Builds the report of {@code trend}. Regressions that need attention come first, and then the
 * newest changes.
 */
final class TrendReport {
  private static final int MAX_ROWS_IN_TEXT = 40;
  private static final int MAX_ROWS_ON_PAGE = 1000;
  private static final int MAX_LARGE_CHARTS = 8;
  private static final int MAX_SMALL_CHARTS = 1000;
  private static final int MAX_NODES_NAMED = 8;

  private final Trend trend;
  private final PointLabels labels;
  private final List<Change> changes;
  private final List<Change> open;
  private final List<Trend.MetricHistory> metrics;

  TrendReport(Trend trend) {
    this.trend = trend;
    this.labels =
        new PointLabels(
            trend.metrics().stream().map(metric -> metric.series().pointKey()).toList());
    Comparator<Change> openFirst = Comparator.comparing(change -> !change.isOpen());
    this.changes =
        trend.changes().stream()
            .sorted(openFirst.thenComparing(Change::index, Comparator.reverseOrder()))
            .toList();
    this.open = changes.stream().filter(Change::isOpen).toList();
    Comparator<Trend.MetricHistory> regressedFirst =
        Comparator.comparing(metric -> metric.changes().stream().noneMatch(Change::isOpen));
    this.metrics =
        trend.metrics().stream()
            .sorted(regressedFirst.thenComparing(metric -> metric.changes().isEmpty()))
            .toList();
  }

  ReportDocument write() {
    List<Section> sections = new ArrayList<>();
    sections.add(changeTable(MAX_ROWS_IN_TEXT).onlyIn(Section.ShownIn.TEXT));
    sections.add(changeTable(MAX_ROWS_ON_PAGE).onlyIn(Section.ShownIn.PAGE));
    if (!open.isEmpty()) {
      sections.add(acknowledgementLines());
    }
    sections.add(Section.of("Measurements that changed", new Block.Charts(this::largeCharts)));
    String title =
        metrics.size() > MAX_SMALL_CHARTS
            ? "The first " + Formats.count(MAX_SMALL_CHARTS, "measurement")
            : "All measurements";
    sections.add(Section.of(title, new Block.Charts(folder -> smallCharts())));
    return VerdictReport.of(
        "trend",
        trend.verdict(),
        trend.emulated(),
        describeRegressions() + " " + describeScope(),
        new Findings(trend.findings(), trend.notChecked()),
        sections,
        trend.metrics().stream().map(TrendReport::testCase).toList());
  }

  private String describeRegressions() {
    if (!open.isEmpty()) {
      List<String> nodes =
          open.stream().map(Change::node).distinct().sorted(Formats.NATURAL_ORDER).toList();
      String found =
          "Found "
              + Formats.count(open.size(), "ongoing regression")
              + " on "
              + Formats.firstFew(nodes, MAX_NODES_NAMED, ", ");
      boolean maybeLoad = open.stream().allMatch(change -> change.hostLoad() != null);
      return found + (maybeLoad ? ", which the host's load could explain." : ".");
    }
    long acknowledged = changes.stream().filter(Change::ongoing).count();
    String found =
        "Found no ongoing regression"
            + (acknowledged == 0 ? "" : " apart from " + acknowledged + " that you acknowledged");
    return switch (trend.verdict()) {
      case PASS -> found + ".";
      case FAIL -> found + ", but there are other failures, listed below.";
      case INCONCLUSIVE -> found + ", but some checks were inconclusive.";
    };
  }

  private String describeScope() {
    return "The history has %s of %s, with %s."
        .formatted(
            Formats.count(trend.runCount(), "run"),
            Formats.count(metrics.size(), "measurement"),
            changes.isEmpty() ? "no changes" : Formats.count(changes.size(), "change"));
  }

  private Section changeTable(int maxRows) {
    List<String> headings =
        List.of(
            "verdict",
            "state",
            "since",
            "node",
            "point",
            "metric",
            "level",
            "changed at the same time");
    List<Block> blocks = new ArrayList<>();
    blocks.add(
        new Table(
            headings, headings.size(), changes.stream().limit(maxRows).map(this::row).toList()));
    if (changes.isEmpty()) {
      blocks.add(new Block.Paragraph("No change was found."));
    } else if (changes.size() > maxRows) {
      blocks.add(
          new Block.Paragraph(
              "summary.json has " + Formats.count(changes.size() - maxRows, "more change") + "."));
    }
    return Section.of("Changes", blocks);
  }

  private Table.Row row(Change change) {
    String levels =
        change.formatValue(change.before()) + " → " + change.formatValue(change.after());
    if (change.ratio() != null) {
      levels += " (" + Formats.change(change.ratio() - 1) + ")";
    }
    Table.Row row =
        Table.Row.of(
            change.verdict().toString(),
            stateOf(change),
            change.formatStart(),
            change.node(),
            labels.of(change.pointKey()),
            change.metric(),
            levels,
            change.formatCoinciding());
    return row.withTone(0, toneOf(change));
  }

  private static @Nullable Verdict toneOf(Change change) {
    boolean standsOut = change.isOpen() || change.verdict() == Change.Direction.IMPROVED;
    return standsOut ? change.asVerdict() : null;
  }

  private static String stateOf(Change change) {
    if (change.verdict() == Change.Direction.IMPROVED) {
      return "";
    }
    if (!change.ongoing()) {
      return "recovered";
    }
    return change.acknowledged() ? "acknowledged" : "ongoing";
  }

  private Section acknowledgementLines() {
    String lines =
        open.stream().limit(MAX_ROWS_IN_TEXT).map(Change::acknowledgement).collect(joining("\n"));
    return Section.of(
        "To acknowledge a regression",
        new Block.Paragraph(
            "Add its line to a file, and pass that file with --acknowledged. It is reported again"
                + " if it gets worse than the value after 'worst:'."),
        Block.Code.whole(lines));
  }

  private ChartSet largeCharts(Path folder) {
    VerdictCharts charts = new VerdictCharts("trend");
    metrics.stream()
        .filter(metric -> !metric.changes().isEmpty())
        .limit(MAX_LARGE_CHARTS)
        .forEach(metric -> charts.addHistory(plot(metric)));
    return charts.draw(trend.emulated(), folder);
  }

  private ChartSet smallCharts() {
    return new ChartSet(
        metrics.stream().limit(MAX_SMALL_CHARTS).map(metric -> plot(metric).sparkline()).toList(),
        Set.of());
  }

  private HistoryPlot plot(Trend.MetricHistory metric) {
    Series series = metric.series();
    return new HistoryPlot(
        metric.history().node + ": " + labels.of(series.pointKey()) + " " + series.measure().name(),
        "Each dot is a run, and the line shows the level; "
            + series.measure().better()
            + " is better.",
        series.measure().unit(),
        series.runIndices().stream().map(metric.history()::nameOf).toList(),
        series.values(),
        series.levelStarts(),
        series.levels());
  }

  private static TestCase testCase(Trend.MetricHistory metric) {
    Verdict verdict =
        metric.changes().stream().map(Change::asVerdict).reduce(Verdict.PASS, Verdict::worst);
    List<String> reasons =
        metric.changes().stream().filter(Change::isOpen).map(Change::describeRegression).toList();
    return TestCase.of(metric.history().node, metric.series().name(), verdict, reasons);
  }
}
