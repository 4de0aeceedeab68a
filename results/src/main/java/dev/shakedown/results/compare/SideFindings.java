package dev.shakedown.results.compare;

import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;

/** What the runs of both sides showed of their GPUs, and what they left out. */
final class SideFindings {
  private SideFindings() {}

  /**
   * A bad GPU in NEW fails the comparison, even if it was bad before. One that was bad only in BASE
   * is no reason to refuse NEW, but its figures are no standard to pass NEW by.
   */
  static Findings of(RunSet base, RunSet next) {
    Findings.Builder findings = new Findings.Builder();
    for (RunDigest run : next.runs()) {
      Findings ofRun = run.findings();
      ofRun.found().forEach(finding -> findings.add(finding.at("NEW")));
      ofRun.notChecked().forEach(findings::add);
    }
    for (RunDigest run : base.runs()) {
      Findings ofRun = run.findings();
      ofRun.found().forEach(finding -> findings.add(finding.at("BASE").asWarning()));
      ofRun.notChecked().forEach(findings::add);
      if (!run.conditions().failures().isEmpty()) {
        String why =
            "a GPU or its driver was not healthy in " + run.folder() + "; measure BASE again";
        findings.add(NotChecked.required("the figures of BASE", why).on(run.node()));
      }
    }
    return findings.build();
  }
}
