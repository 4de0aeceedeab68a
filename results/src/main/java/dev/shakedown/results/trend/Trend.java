package dev.shakedown.results.trend;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.summary.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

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
    @JsonIgnore List<MetricHistory> metrics,
    @JsonIgnore int runCount) {

  /** A series with its changes. */
  record MetricHistory(NodeHistory history, Series series, List<Change> changes) {
    int interest() {
      return changes.stream().anyMatch(Change::isOpen) ? 0 : changes.isEmpty() ? 2 : 1;
    }
  }

  public static Trend of(
      RunSet runSet, Thresholds thresholds, Acknowledgements acknowledgements, Instant now) {
    Findings.Builder findings = new Findings.Builder();
    findings.addAll(runSet.findingsAboutUnreadable());
    List<MetricHistory> lines = new ArrayList<>();
    runSet
        .byNode()
        .forEach(
            (node, runs) -> {
              NodeHistory history = new NodeHistory(node, runs, thresholds);
              history.allSeries.forEach(
                  series ->
                      lines.add(
                          new MetricHistory(
                              history, series, history.changes(series, acknowledgements))));
              findings.addAll(HistoryFindings.of(history, now, acknowledgements));
            });
    List<Change> changes = lines.stream().flatMap(line -> line.changes().stream()).toList();
    for (Change change : changes) {
      String point = change.pointKey().format();
      if (change.asVerdict() == Verdict.FAIL) {
        findings.add(
            Finding.failure(FindingKind.REGRESSION, point, sentence(change))
                .on(change.node())
                .about(change.pointKey().part(change.subject())));
      } else if (change.asVerdict() == Verdict.INCONCLUSIVE) {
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
    return new TrendReport(this).write();
  }

  static String sentence(Change change) {
    return change.metric()
        + " regressed at "
        + change.when()
        + ", "
        + change.formatLevels()
        + (change.coincides().isEmpty() ? "" : ", with " + change.formatCoinciding())
        + (change.hostLoad() == null ? "" : ". " + change.hostLoad());
  }
}
