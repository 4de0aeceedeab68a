package dev.shakedown.results.accept;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.brief.ReportDocument;
import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.chart.VerdictCharts;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.report.JunitXml;
import dev.shakedown.results.report.Table;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.nio.file.Path;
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

  private final Acceptance fleet;
  private final PointLabels labels;
  private final List<Node> nodes;
  private final List<MatrixColumn> checks;

  AcceptanceReport(Acceptance fleet) {
    this.fleet = fleet;
    this.labels = Acceptance.labelsOf(fleet.details());
    this.nodes = fleet.details().stream().sorted(Comparator.comparing(Node::verdict)).toList();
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

  ReportDocument write() {
    List<ReportDocument.Part> parts =
        List.of(
            matrix(ReportDocument.Place.TEXT, NODES_IN_TEXT, CHECKS_IN_TEXT),
            legend(ReportDocument.Place.TEXT, CHECKS_IN_TEXT),
            LinkResults.part(fleet.links()),
            ReportDocument.Part.charts("The spread of the fleet", this::chart),
            matrix(ReportDocument.Place.PAGE, NODES_ON_PAGE, CHECKS_ON_PAGE),
            legend(ReportDocument.Place.PAGE, CHECKS_ON_PAGE));
    String tally = Formats.tally(nodes.stream().map(Node::verdict));
    return new ReportDocument(
        "accept",
        fleet.verdict(),
        fleet.emulated(),
        "Of "
            + Formats.count(nodes.size(), "node")
            + ": "
            + tally
            + "."
            + (fleet.retest().isEmpty() ? "" : " Retest: " + fleet.retest()),
        new Findings(fleet.findings(), fleet.notChecked()),
        parts,
        fleet.nodes().stream()
            .map(node -> JunitXml.Case.of("nodes", node.node(), 0, node.verdict(), node.reasons()))
            .toList());
  }

  private ReportDocument.Part matrix(ReportDocument.Place place, int mostNodes, int mostChecks) {
    List<MatrixColumn> shown = checks.stream().limit(mostChecks).toList();
    List<String> headings =
        Stream.concat(
                Stream.of("node", "verdict"),
                IntStream.rangeClosed(1, shown.size()).mapToObj(Integer::toString))
            .toList();
    List<Table.Row> rows =
        nodes.stream()
            .limit(mostNodes)
            .map(
                node ->
                    new Table.Row(
                        Stream.concat(
                                Stream.of(node.name, node.verdict().toString()),
                                shown.stream().map(check -> show(node.cells.get(check))))
                            .toList(),
                        false))
            .toList();
    boolean whole = rows.size() == nodes.size() && shown.size() == checks.size();
    return ReportDocument.Part.of(
        "Nodes by check",
        place,
        new Table(headings, 2, rows),
        "A figure is how much worse (+) or better (-) the node is than the median of identical"
            + " nodes.  "
            + Table.FAILED
            + " failed, "
            + Table.OPEN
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
                    + " checks; summary.json has all."));
  }

  private ReportDocument.Part legend(ReportDocument.Place place, int most) {
    Map<MatrixColumn, String> medians =
        fleet.norms().stream()
            .collect(
                Collectors.groupingBy(
                    OutlierCheck.Baseline::check,
                    Collectors.mapping(
                        baseline -> baseline.gauge().show(baseline.usual().median()),
                        joining(", "))));
    return ReportDocument.Part.of(
        "Checks",
        place,
        new Table(
            List.of("", "check", "median"),
            2,
            IntStream.range(0, Math.min(most, checks.size()))
                .mapToObj(
                    i ->
                        new Table.Row(
                            List.of(
                                Integer.toString(i + 1),
                                nameOf(checks.get(i)),
                                medians.getOrDefault(checks.get(i), "")),
                            false))
                .toList()));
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
                        .filter(cell -> cell != null && !Double.isNaN(cell.worse()))
                        .map(
                            cell ->
                                new Node.Cell(
                                    cell.verdict(), Math.rint(cell.worse() * 1000) / 1000))
                        .distinct()
                        .map(
                            cell ->
                                new VerdictCharts.Bar(
                                    nameOf(check),
                                    cell.verdict(),
                                    cell.worse(),
                                    cell.worse(),
                                    cell.worse())))
            .toList());
    return charts.draw(fleet.emulated(), folder);
  }

  private String nameOf(MatrixColumn check) {
    return labels.of(check.subject()) + " " + check.metric();
  }

  private static String show(Node.@Nullable Cell cell) {
    if (cell == null) {
      return "-";
    }
    String figure =
        !Double.isNaN(cell.worse())
            ? Formats.change(cell.worse())
            : cell.verdict() == Verdict.PASS ? "ok" : "";
    return figure
        + switch (cell.verdict()) {
          case PASS -> "";
          case FAIL -> " " + Table.FAILED;
          case INCONCLUSIVE -> " " + Table.OPEN;
        };
  }
}
