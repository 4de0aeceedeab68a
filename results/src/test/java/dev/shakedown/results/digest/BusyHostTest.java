package dev.shakedown.results.digest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.accept.Acceptance;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.trend.Acknowledgements;
import dev.shakedown.results.trend.Thresholds;
import dev.shakedown.results.trend.Trend;
import java.time.Instant;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Background load must not raise an alarm or fail a node, but it must not excuse a collapse either.
 */
class BusyHostTest {
  /**
   * Only the last run differs. Its reference task is as slow as its metric, which is no excuse
   * here.
   */
  @ParameterizedTest
  @CsvSource({"100, 1, PASS", "70, 0, FAIL", "70, 1, INCONCLUSIVE", "10, 1, FAIL"})
  void aSlowdownFailsOnlyIfBackgroundLoadCannotExplainIt(
      double speed, double otherCpus, Verdict verdict) {
    IntFunction<RunSet> runsOnNodes =
        nodes ->
            Digests.runSet(
                8,
                i ->
                    i < 7
                        ? run("n" + i % nodes, i, 100, 0)
                        : run("n" + i % nodes, i, speed, otherCpus));

    Trend trend =
        Trend.of(
            runsOnNodes.apply(1),
            new Thresholds(0.05, 0.2, false, null),
            Acknowledgements.NONE,
            Instant.EPOCH);
    Acceptance fleet =
        Acceptance.of(
            runsOnNodes.apply(8),
            new Acceptance.Settings(0.05, false, List.of(), List.of()),
            new Acceptance.FleetContext(Findings.NONE, List.of()),
            hosts -> String.join(",", hosts));

    assertThat(List.of(trend.verdict(), fleet.verdict())).containsOnly(verdict);
    for (ReportDocument report : List.of(trend.report(), fleet.report())) {
      assertThat(report.text().contains("other processes used"))
          .isEqualTo(verdict == Verdict.INCONCLUSIVE);
    }
  }

  private static RunDigest run(String node, int night, double speed, double otherCpus) {
    HostLoad load = new HostLoad(10, 2, 1, otherCpus, 0, 1e5 / speed, 1000);
    return Digests.withLoad(Digests.run(node, night, new double[] {speed}), load);
  }
}
