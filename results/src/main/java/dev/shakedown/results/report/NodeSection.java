package dev.shakedown.results.report;

import dev.shakedown.results.document.Block;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.Table;
import dev.shakedown.results.summary.NodeFailureAnalysis.NodeResult;
import dev.shakedown.results.summary.Summary;
import java.util.Comparator;
import java.util.List;

/** Builds the section on the nodes of a fleet's hunt. Those with the most failures come first. */
final class NodeSection {
  private static final List<String> HEADINGS =
      List.of("node", "", "trials", "failures", "failure rate");
  private static final int WORD_COLUMNS = 2;
  private static final int MAX_ROWS = 256;

  private NodeSection() {}

  static Section of(Summary summary) {
    List<Table.Row> rows =
        summary.nodes().stream()
            .sorted(
                Comparator.comparingLong(NodeResult::failures)
                    .reversed()
                    .thenComparing(node -> node.shortfall() == null))
            .limit(MAX_ROWS)
            .map(NodeSection::row)
            .toList();
    return Section.of(
        "Nodes",
        new Table(HEADINGS, WORD_COLUMNS, rows),
        new Block.Paragraph(summary.nodeAnalysis().sentence()));
  }

  private static Table.Row row(NodeResult node) {
    return Table.Row.of(
        List.of(
            node.node(),
            remark(node),
            Long.toString(node.trials()),
            Long.toString(node.failures()),
            ScenarioTables.rate(node.failureRate())),
        node.gathers());
  }

  private static String remark(NodeResult node) {
    if (node.gathers()) {
      return "fails more often";
    }
    return node.shortfall() == null ? "" : "did not finish";
  }
}
