package dev.shakedown.results.report;

import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.NodeFailureAnalysis;
import dev.shakedown.results.summary.Summary;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The nodes of a hunt that a fleet shared, those with the most failures first. */
final class NodeTable {
  static final String TITLE = "Nodes";
  private static final int MAX_ROWS = 256;

  private NodeTable() {}

  /** Empty for a run on one host. */
  static Optional<Table> of(Summary summary) {
    List<Table.Row> rows =
        summary.nodes().stream()
            .sorted(
                Comparator.comparingLong(NodeFailureAnalysis.NodeResult::failures)
                    .reversed()
                    .thenComparing(node -> node.shortfall() == null))
            .limit(MAX_ROWS)
            .map(NodeTable::row)
            .toList();
    return rows.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Table(List.of("node", "", "trials", "failures", "failure rate"), 2, rows));
  }

  private static Table.Row row(NodeFailureAnalysis.NodeResult node) {
    Rate rate = node.failureRate();
    return new Table.Row(
        List.of(
            node.node(),
            node.gathers() ? "fails more often" : node.shortfall() != null ? "did not finish" : "",
            Long.toString(node.trials()),
            Long.toString(node.failures()),
            rate == null ? "-" : Table.rate(rate)),
        node.gathers());
  }
}
