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
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Other work on a host is no reason to page anyone or return a node, and no excuse for a collapse.
 */
class BusyHostTest {
  /**
   * The last run is the one that differs. Its control is as slow as its figure, which excuses
   * nothing.
   */
  @ParameterizedTest
  @CsvSource({"100, 1, PASS", "70, 0, FAIL", "70, 1, INCONCLUSIVE", "10, 1, FAIL"})
  void aFallCountsOnlyBeyondWhatOtherProcessesExplain(
      double speed, double otherCpus, Verdict verdict) {
    IntFunction<RunSet> runs =
        nodes ->
            Digests.runSet(
                IntStream.range(0, 8)
                    .mapToObj(
                        i -> run("n" + i % nodes, i, i < 7 ? 100 : speed, i < 7 ? 0 : otherCpus)));

    Trend trend =
        Trend.of(
            runs.apply(1),
            new Thresholds(0.05, 0.2, false, null),
            Acknowledgements.NONE,
            Instant.EPOCH);
    Acceptance fleet =
        Acceptance.of(
            runs.apply(8),
            new Acceptance.Settings(0.05, false, List.of(), List.of()),
            new Acceptance.FleetContext(Findings.NONE, List.of()),
            hosts -> String.join(",", hosts));

    assertThat(List.of(trend.verdict(), fleet.verdict())).containsOnly(verdict);
    for (ReportDocument report : List.of(trend.brief(), fleet.brief())) {
      assertThat(report.text().contains("other processes used"))
          .isEqualTo(verdict == Verdict.INCONCLUSIVE);
    }
  }

  private static RunDigest run(String node, int night, double speed, double otherCpus) {
    RunDigest plain = Digests.run(node, night, new double[] {speed});
    return new RunDigest(
        plain.folder(),
        node,
        plain.started(),
        true,
        false,
        false,
        plain.suite(),
        plain.facts(),
        List.of(),
        Findings.NONE,
        plain.axes(),
        plain.points(),
        new HostLoad(10, 2, 1, otherCpus, 0, 1e5 / speed, 1000));
  }
}
