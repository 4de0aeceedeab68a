package dev.shakedown.results.accept;

import dev.shakedown.results.accept.NodeAssessment.Cell;
import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.chart.VerdictCharts;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.document.Block;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.Table;
import dev.shakedown.results.document.TestCase;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.model.Link;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.report.VerdictReport;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds the report of {@code accept}. The nodes and the checks that did not pass come first. */
final class AcceptanceReport {
  private static final int MAX_NODES_IN_TEXT = 64;
  private static final int MAX_CHECKS_IN_TEXT = 12;
  private static final int MAX_NODES_ON_PAGE = 256;
  private static final int MAX_CHECKS_ON_PAGE = 200;
  private static final int MAX_CHECKS_IN_CHART = 24;
  private static final String KEY =
      "Each numbered column is a check from the next table. A percentage shows how much worse (+)"
          + " or better (-) the node is than the median of identical nodes. ok means passed, ✗"
          + " means failed, ? means inconclusive, and a lone - means that the check does not"
          + " apply.";
  private static final String REASON_WITHOUT_COLUMN =
      " A node can also fail for a reason that has no column, such as an unhealthy GPU. The"
          + " reasons are listed with the overall verdict.";

  private final Acceptance fleet;
  private final PointLabels labels;
  private final List<NodeAssessment> nodes;
  private final List<MatrixColumn> checks;

  AcceptanceReport(Acceptance fleet) {
    this.fleet = fleet;
    this.labels = NodeAssessment.labelsFor(fleet.assessments());
    this.nodes =
        fleet.assessments().stream().sorted(Comparator.comparing(NodeAssessment::verdict)).toList();
    Map<MatrixColumn, Verdict> worst = new HashMap<>();
    for (NodeAssessment node : nodes) {
      if (node.verdict() != Verdict.PASS) {
        node.cells.forEach((check, cell) -> worst.merge(check, cell.verdict(), Verdict::worst));
      }
    }
    this.checks =
        fleet.checks().stream()
            .sorted(Comparator.comparing(check -> worst.getOrDefault(check, Verdict.PASS)))
            .toList();
  }

  ReportDocument write(String command) {
    List<Section> sections =
        List.of(
            nodeTable(MAX_NODES_IN_TEXT, MAX_CHECKS_IN_TEXT).onlyIn(Section.ShownIn.TEXT),
            checkTable(MAX_CHECKS_IN_TEXT).onlyIn(Section.ShownIn.TEXT),
            linkTable(),
            Section.of("How the nodes compare", new Block.Charts(this::chart)),
            nodeTable(MAX_NODES_ON_PAGE, MAX_CHECKS_ON_PAGE).onlyIn(Section.ShownIn.PAGE),
            checkTable(MAX_CHECKS_ON_PAGE).onlyIn(Section.ShownIn.PAGE));
    return VerdictReport.of(
        command,
        fleet.verdict(),
        fleet.emulated(),
        AcceptanceHeadline.of(fleet),
        new Findings(fleet.findings(), fleet.notChecked()),
        sections,
        fleet.nodes().stream()
            .map(node -> TestCase.of("nodes", node.node(), node.verdict(), node.reasons()))
            .toList());
  }

  private Section nodeTable(int maxNodes, int maxChecks) {
    List<MatrixColumn> shown = checks.stream().limit(maxChecks).toList();
    List<String> headings = new ArrayList<>(List.of("node", "verdict"));
    for (int number = 1; number <= shown.size(); number++) {
      headings.add(Integer.toString(number));
    }
    List<Table.Row> rows =
        nodes.stream().limit(maxNodes).map(node -> nodeRow(node, shown)).toList();
    String note = KEY;
    if (nodes.stream().anyMatch(AcceptanceReport::failsWithoutAFailedCheck)) {
      note += REASON_WITHOUT_COLUMN;
    }
    if (rows.size() < nodes.size() || shown.size() < checks.size()) {
      note +=
          " This table shows %s of %s and %s of %s; summary.json has them all."
              .formatted(
                  rows.size(),
                  Formats.count(nodes.size(), "node"),
                  shown.size(),
                  Formats.count(checks.size(), "check"));
    }
    return Section.of("Nodes", new Table(headings, 2, rows), new Block.Paragraph(note));
  }

  private static boolean failsWithoutAFailedCheck(NodeAssessment node) {
    return node.verdict() == Verdict.FAIL
        && node.cells.values().stream().noneMatch(cell -> cell.verdict() == Verdict.FAIL);
  }

  private static Table.Row nodeRow(NodeAssessment node, List<MatrixColumn> columns) {
    List<Table.Cell> cells = new ArrayList<>();
    cells.add(new Table.Cell(node.name, null));
    cells.add(Table.Cell.judged(node.verdict().toString(), node.verdict()));
    columns.forEach(column -> cells.add(tableCell(node.cells.get(column))));
    return new Table.Row(cells, false);
  }

  private static Table.Cell tableCell(@Nullable Cell cell) {
    if (cell == null) {
      return new Table.Cell(Table.MISSING, null);
    }
    String percentage = cell.hasWorsening() ? Formats.change(cell.worsening()) : "";
    String text =
        switch (cell.verdict()) {
          case PASS -> cell.hasWorsening() ? percentage : "ok";
          case FAIL -> percentage + " ✗";
          case INCONCLUSIVE -> percentage + " ?";
        };
    return Table.Cell.judged(text.strip(), cell.verdict());
  }

  /** A check has one median for each kind of hardware in the fleet. */
  private Section checkTable(int maxChecks) {
    Map<MatrixColumn, String> medians = new HashMap<>();
    for (Baseline baseline : fleet.baselines()) {
      String median = baseline.measure().format(baseline.distribution().median());
      medians.merge(baseline.column(), median, (first, second) -> first + ", " + second);
    }
    List<Table.Row> rows = new ArrayList<>();
    for (int i = 0; i < Math.min(maxChecks, checks.size()); i++) {
      MatrixColumn check = checks.get(i);
      rows.add(
          Table.Row.of(
              Integer.toString(i + 1), check.format(labels), medians.getOrDefault(check, "")));
    }
    return Section.of("Checks", new Table(List.of("column", "check", "median"), 2, rows));
  }

  private Section linkTable() {
    List<String> headings =
        List.of("nodes", "verdict", "median bandwidth", "lowest bandwidth", "median latency");
    List<Block> blocks = new ArrayList<>();
    blocks.add(
        new Table(headings, 2, fleet.links().stream().map(AcceptanceReport::linkRow).toList()));
    for (LinkResults links : fleet.links()) {
      blocks.add(
          new Block.Paragraph(
              "The results for each link of " + links.hosts() + " are in " + links.folder()));
    }
    return Section.of("Links between nodes", blocks);
  }

  private static Table.Row linkRow(LinkResults links) {
    List<Table.Cell> cells = new ArrayList<>();
    cells.add(new Table.Cell(links.hosts(), null));
    cells.add(Table.Cell.judged(links.verdict().toString(), links.verdict()));
    for (Metric metric : List.of(Link.BANDWIDTH, Link.SLOWEST, Link.LATENCY)) {
      Double value = links.metrics().get(metric.name());
      cells.add(
          new Table.Cell(
              value == null ? Table.MISSING : Formats.value(value, metric.unit()), null));
    }
    return new Table.Row(cells, false);
  }

  private ChartSet chart(Path folder) {
    // The values are rounded to 0.1% and kept in a set, so that dots which would overlap are drawn
    // once.
    Set<VerdictCharts.Bar> dots = new LinkedHashSet<>();
    for (MatrixColumn check : checks.stream().limit(MAX_CHECKS_IN_CHART).toList()) {
      String label = check.format(labels);
      for (NodeAssessment node : nodes) {
        Cell cell = node.cells.get(check);
        if (cell != null && cell.hasWorsening()) {
          double value = Math.rint(cell.worsening() * 1000) / 1000;
          dots.add(new VerdictCharts.Bar(label, cell.verdict(), value, value, value));
        }
      }
    }
    VerdictCharts charts = new VerdictCharts("accept");
    charts.addNodes(fleet.margin(), List.copyOf(dots));
    return charts.draw(fleet.emulated(), folder);
  }
}
