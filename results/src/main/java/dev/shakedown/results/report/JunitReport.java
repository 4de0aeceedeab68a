package dev.shakedown.results.report;

import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import java.util.ArrayList;
import java.util.List;

/** {@code junit.xml}: one case for each point. */
final class JunitReport {
  private JunitReport() {}

  static String of(Summary summary) {
    List<JunitXml.Case> cases = new ArrayList<>();
    cases.add(
        JunitXml.Case.of(
            "shakedown",
            "the run is complete",
            0,
            summary.reasons().isEmpty() ? Verdict.PASS : Verdict.INCONCLUSIVE,
            summary.reasons()));
    // The points have cases of their own. These say the rest, so nothing decides without a case.
    Findings conditions = summary.conditions();
    if (summary.header().usesGpus() || Verdict.of(conditions) != Verdict.PASS) {
      cases.add(
          JunitXml.Case.of(
              "shakedown",
              summary.header().usesGpus()
                  ? "the GPUs and their driver are healthy"
                  : "every limit was measured",
              Verdict.of(conditions),
              ReportLine.of(conditions)));
    }
    for (PointResult result : summary.results()) {
      cases.add(
          JunitXml.Case.of(
              result.scenario(),
              result.params().isEmpty() ? result.scenario() : Point.format(result.params()),
              result.durationNs(),
              result.verdict(),
              result.verdict() == null
                  ? List.of(String.valueOf(result.skipped()))
                  : result.reasons()));
    }
    return new JunitXml(
            "shakedown",
            summary.emulated(),
            summary.host(),
            summary.started(),
            summary.elapsedNs(),
            summary.labels(),
            cases,
            summary.openingLines())
        .xml();
  }
}
