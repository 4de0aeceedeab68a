package dev.shakedown.results.accept;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.chart.ChartSet;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays a fleet's verdict out for its reports. The nodes and the checks with trouble come first. */
final class AcceptanceReport {
  private static final int NODES_IN_TEXT = 64;
  private static final int CHECKS_IN_TEXT = 12;
  private static final int NODES_ON_PAGE = 256;
  private static final int CHECKS_ON_PAGE = 200;

  private static final String FAILED_MARK = "✗";
  private static final String INCONCLUSIVE_MARK = "?";

  private final Acceptance fleet;
  private final PointLabels labels;
  private final List<NodeAssessment> nodes;
  private final List<MatrixColumn> checks;

  AcceptanceReport(Acceptance fleet) {
    this.fleet = fleet;
    this.labels = Acceptance.labelsOf(fleet.assessments());
    this.nodes =
        fleet.assessments().stream().sorted(Comparator.comparing(NodeAssessment::verdict)).toList();
    Map<MatrixColumn, Verdict> worst = new HashMap<>();
    nodes.stream()
        .filter(node -> node.verdict() != Verdict.PASS)
        .forEach(
            node ->
                node.cells.forEach(
                    (check, cell) -> worst.merge(check, cell.verdict(), Verdict::and)));
    this.checks =
        fleet.checks().stream()
            .sorted(Comparator.comparing(check -> worst.getOrDefault(check, Verdict.PASS)))
            .toList();
  }

  ReportDocument write(String command) {
    List<Section> sections =
        List.of(
            matrix(Section.ShownIn.TEXT, NODES_IN_TEXT, CHECKS_IN_TEXT),
            legend(Section.ShownIn.TEXT, CHECKS_IN_TEXT),
            LinkResults.section(fleet.links()),
            Section.of("The spread of the fleet", new Block.Charts(this::chart)),
            matrix(Section.ShownIn.PAGE, NODES_ON_PAGE, CHECKS_ON_PAGE),
            legend(Section.ShownIn.PAGE, CHECKS_ON_PAGE));
    String tally = Formats.counts(nodes.stream().map(NodeAssessment::verdict));
    return VerdictReport.of(
        command,
        fleet.verdict(),
        fleet.emulated(),
        "Of "
            + Formats.count(nodes.size(), "node")
            + ": "
            + tally
            + "."
            + (fleet.retest().isEmpty() ? "" : " Retest: " + fleet.retest()),
        new Findings(fleet.findings(), fleet.notChecked()),
        sections,
        fleet.nodes().stream()
            .map(node -> TestCase.of("nodes", node.node(), node.verdict(), node.reasons()))
            .toList());
  }

  private Section matrix(Section.ShownIn place, int mostNodes, int mostChecks) {
    List<MatrixColumn> shown = checks.stream().limit(mostChecks).toList();
    List<String> headings =
        Stream.concat(
                Stream.of("node", "verdict"),
                IntStream.rangeClosed(1, shown.size()).mapToObj(Integer::toString))
            .toList();
    List<Table.Row> rows = nodes.stream().limit(mostNodes).map(node -> row(node, shown)).toList();
    boolean whole = rows.size() == nodes.size() && shown.size() == checks.size();
    return Section.of(
            "Nodes by check",
            new Table(headings, 2, rows),
            new Block.Paragraph(
                "A figure is how much worse (+) or better (-) the node is than the median of"
                    + " identical nodes.  "
                    + FAILED_MARK
                    + " failed, "
                    + INCONCLUSIVE_MARK
                    + " is inconclusive."
                    + (whole
                        ? ""
                        : " These are "
                            + rows.size()
                            + " of "
                            + nodes.size()
                            + " nodes and "
                            + shown.size()
                            + " of "
                            + checks.size()
                            + " checks; summary.json has all.")))
        .onlyIn(place);
  }

  private static Table.Row row(NodeAssessment node, List<MatrixColumn> columns) {
    List<Table.Cell> cells = new ArrayList<>();
    cells.add(new Table.Cell(node.name, null));
    cells.add(Table.Cell.judged(node.verdict().toString(), node.verdict()));
    for (MatrixColumn column : columns) {
      NodeAssessment.Cell cell = node.cells.get(column);
      cells.add(Table.Cell.judged(show(cell), cell == null ? Verdict.PASS : cell.verdict()));
    }
    return new Table.Row(cells, false);
  }

  private Section legend(Section.ShownIn place, int most) {
    Map<MatrixColumn, String> medians =
        fleet.baselines().stream()
            .collect(
                Collectors.groupingBy(
                    OutlierCheck.Baseline::column,
                    Collectors.mapping(
                        baseline -> baseline.measure().format(baseline.distribution().median()),
                        joining(", "))));
    return Section.of(
            "Checks",
            new Table(
                List.of("", "check", "median"),
                2,
                IntStream.range(0, Math.min(most, checks.size()))
                    .mapToObj(
                        i ->
                            Table.Row.of(
                                Integer.toString(i + 1),
                                nameOf(checks.get(i)),
                                medians.getOrDefault(checks.get(i), "")))
                    .toList()))
        .onlyIn(place);
  }

  /** Dots that would lie on each other are drawn once. */
  private ChartSet chart(Path folder) {
    VerdictCharts charts = new VerdictCharts("accept");
    charts.fleet(
        fleet.margin(),
        checks.stream()
            .limit(2 * CHECKS_IN_TEXT)
            .flatMap(
                check ->
                    nodes.stream()
                        .map(node -> node.cells.get(check))
                        .filter(cell -> cell != null && !Double.isNaN(cell.worsening()))
                        .map(
                            cell ->
                                new NodeAssessment.Cell(
                                    cell.verdict(), Math.rint(cell.worsening() * 1000) / 1000))
                        .distinct()
                        .map(
                            cell ->
                                new VerdictCharts.Bar(
                                    nameOf(check),
                                    cell.verdict(),
                                    cell.worsening(),
                                    cell.worsening(),
                                    cell.worsening())))
            .toList());
    return charts.draw(fleet.emulated(), folder);
  }

  private String nameOf(MatrixColumn check) {
    return labels.of(check.pointKey()) + " " + check.metric();
  }

  private static String show(NodeAssessment.@Nullable Cell cell) {
    if (cell == null) {
      return "-";
    }
    String figure =
        !Double.isNaN(cell.worsening())
            ? Formats.change(cell.worsening())
            : cell.verdict() == Verdict.PASS ? "ok" : "";
    return figure
        + switch (cell.verdict()) {
          case PASS -> "";
          case FAIL -> " " + FAILED_MARK;
          case INCONCLUSIVE -> " " + INCONCLUSIVE_MARK;
        };
  }
}
