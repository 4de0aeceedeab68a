package dev.shakedown.results.summary;

import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.NodeShare;
import java.nio.file.Path;
import java.util.List;

/**
 * What each node's GPUs reported during a hunt that a fleet shared. The merged record has no
 * telemetry, since every node has its own GPU 0, so this reads the nodes' own runs.
 */
final class NodeGpuFindings {
  private NodeGpuFindings() {}

  static Findings of(RunFolder merged) {
    FleetFolder fleet = new FleetFolder(merged.path());
    Findings.Builder findings = new Findings.Builder();
    for (NodeShare share : merged.header().shares()) {
      Path folder = fleet.runOf(share.node());
      if (RunFolder.hasTelemetry(folder)) {
        findings.addAll(ofNode(RunFolder.open(folder)).on(share.node()));
      }
    }
    return findings.build();
  }

  /** The evidence folders are left out, since the merged record numbers its trials anew. */
  private static Findings ofNode(RunFolder run) {
    RunTelemetry telemetry = new RunTelemetry(run.header(), run.unfinishedTrials());
    run.forEachTrial(telemetry::add);
    Findings findings = telemetry.findings();
    return new Findings(
        findings.found().stream().map(finding -> finding.withEvidence(List.of())).toList(),
        findings.notChecked());
  }
}
