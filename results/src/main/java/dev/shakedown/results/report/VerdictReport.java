package dev.shakedown.results.report;

import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.TestCase;
import dev.shakedown.results.document.TestSuite;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.summary.Verdict;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Builds what the reports of {@code compare}, {@code trend} and {@code accept} have in common. */
public final class VerdictReport {
  private VerdictReport() {}

  /**
   * Returns the document of a verdict across runs.
   *
   * @param conclusion the sentences that sum up what the command found
   */
  public static ReportDocument of(
      String command,
      Verdict verdict,
      boolean emulated,
      String conclusion,
      Findings findings,
      List<Section> sections,
      List<TestCase> cases) {
    List<ReportLine> lines = ReportLine.of(findings);

    // The first case is the whole verdict, so that whatever decided it fails at least one case.
    List<TestCase> allCases = new ArrayList<>();
    allCases.add(
        TestCase.of(
            "shakedown", command, verdict, lines.stream().map(ReportLine::format).toList()));
    allCases.addAll(cases);
    TestSuite tests =
        new TestSuite(
            TestSuite.name("shakedown " + command, emulated),
            "shakedown",
            Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
            0,
            Map.of(),
            allCases);

    return new ReportDocument(
        "Shakedown " + command,
        verdict,
        findings.nameUnhealthyParts(null) + conclusion,
        Banners.ofVerdict(emulated, findings),
        lines,
        List.of(),
        sections,
        tests);
  }
}
