package dev.shakedown.results.accept;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.document.Block;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.Table;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Link;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.summary.LinkAnalysis;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one run of {@code mpi.links} showed of the paths between nodes.
 *
 * @param verdict inconclusive if it could not run
 * @param metrics over all links; the run's own summary has each link's
 */
public record LinkResults(
    String hosts,
    String folder,
    Verdict verdict,
    Map<String, Double> metrics,
    @JsonIgnore Findings findings) {
  public static final String SCENARIO = "mpi.links";

  /**
   * A failure of the whole job cannot be laid at one node's door; slowness on most of its links
   * can.
   *
   * @param nodes by host name, the name that Slurm has for a node
   */
  public static LinkResults of(
      RunDigest run, String hosts, List<Limit> limits, Map<String, String> nodes) {
    String subject = "the links of " + hosts;
    PointResult result = Summary.of(RunFolder.open(run.folder())).results().get(0);
    Map<String, Double> metrics = new LinkedHashMap<>();
    result.metrics().forEach((name, metric) -> metrics.put(name, metric.estimate().value()));
    String folder = run.folder().toString();
    Findings.Builder findings = new Findings.Builder();
    if (result.skipped() != null) {
      String why =
          "they could not be measured: "
              + result.skipped()
              + ". Mend that and resume the fleet, or give --no-links to do without";
      findings.add(NotChecked.required(subject, why));
      return new LinkResults(hosts, folder, Verdict.INCONCLUSIVE, metrics, findings.build());
    }
    NodeAssessment whole = new NodeAssessment(subject, List.of(run), 0);
    new LimitCheck(limits, Acceptance.labelsOf(List.of(whole))).judge(whole);
    Findings ofJob = whole.findings();
    ofJob.found().forEach(finding -> findings.add(finding.on(null).at(subject)));
    for (NotChecked item : ofJob.required()) {
      findings.add(NotChecked.required(subject, item.why()));
    }
    for (Finding complaint : LinkAnalysis.complaints(result.links())) {
      String host = complaint.node();
      if (host == null) {
        findings.add(complaint.at(subject));
      } else {
        findings.add(
            Finding.failure(FindingKind.SLOW_NETWORK, SCENARIO, complaint.text())
                .on(nodes.getOrDefault(host, host)));
      }
    }
    Findings all = findings.build();
    return new LinkResults(hosts, folder, Verdict.of(all), metrics, all);
  }

  static Section section(List<LinkResults> all) {
    List<Block> blocks = new ArrayList<>();
    blocks.add(
        new Table(
            List.of("nodes", "verdict", "median link", "slowest link", "median latency"),
            2,
            all.stream().map(LinkResults::row).toList()));
    all.forEach(
        each ->
            blocks.add(new Block.Paragraph("Every link of " + each.hosts + ": " + each.folder)));
    return Section.of("Links between nodes", blocks);
  }

  private Table.Row row() {
    return Table.Row.of(
            hosts, verdict.toString(), show(Link.BANDWIDTH), show(Link.SLOWEST), show(Link.LATENCY))
        .withTone(1, verdict == Verdict.PASS ? null : verdict);
  }

  private String show(Metric metric) {
    Double value = metrics.get(metric.name());
    return value == null ? "-" : Formats.value(value, metric.unit());
  }
}
