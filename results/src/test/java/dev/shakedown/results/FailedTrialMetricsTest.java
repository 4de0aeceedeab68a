package dev.shakedown.results;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.compare.ComparisonResult;
import dev.shakedown.results.compare.Margins;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.report.Reports;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The metrics of a failed trial describe its failure, and count nowhere else. */
class FailedTrialMetricsTest {
  @TempDir Path folder;

  @Test
  void theyAreShownWithTheFailure() throws IOException {
    Summary summary = withMetrics(Outcome.WRONG).judge(folder);
    JsonNode metrics =
        Json.mapper().readTree(Json.write(summary)).at("/results/0/signatures/0/metrics");
    assertThat(metrics.toString())
        .isEqualTo(
            "[{'metric':'speed','value':7.0,'unit':'1/s'},{'metric':'speed','subject':'gpu:3','value':9.0,'unit':'1/s'}]"
                .replace('\'', '"'));
    Reports.write(summary, folder, true);
    for (String report : List.of("summary.md", "report.html")) {
      assertThat(folder.resolve(report))
          .content()
          .contains("Trial 4 recorded speed = 7/s, speed of GPU 3 = 9/s.");
    }
    assertThat(folder.resolve("summary.csv")).content().doesNotContain("gpu:3");
    assertThat(folder.resolve("metrics.prom")).content().doesNotContain("gpu:3");
  }

  @ParameterizedTest
  @EnumSource(names = "OK", mode = EnumSource.Mode.EXCLUDE)
  void theyChangeNoStatisticLimitOrComparison(Outcome outcome) throws IOException {
    RunFolder with = withMetrics(outcome).write(folder.resolve("with"));
    RunFolder without = withoutMetrics(outcome).write(folder.resolve("without"));
    assertThat(Summary.of(with).results())
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("signatures", "latencies")
        .isEqualTo(Summary.of(without).results());
    assertThat(compared(without, with).rows()).isEqualTo(compared(without, without).rows());
  }

  @Test
  void aFailureWhoseMetricsAreLostIsDamageAndIsNotDropped() throws IOException {
    withMetrics(Outcome.WRONG).ending(RunState.RUNNING).write(folder);
    Path metrics = folder.resolve("metrics.csv");
    Files.write(metrics, Files.readAllLines(metrics).subList(0, 4));
    assertThatThrownBy(() -> Summary.of(RunFolder.open(folder)))
        .hasMessageContaining("ends before this trial");
  }

  private static Runs withoutMetrics(Outcome outcome) {
    return new Runs()
        .point(1, 4)
        .limit("speed", 90.0, null)
        .ok(99, 100, 101)
        .faulty(1, outcome, "bad");
  }

  private static Runs withMetrics(Outcome outcome) {
    return withoutMetrics(outcome).recorded(null, 7).recorded(Subject.gpu("3"), 9);
  }

  private static ComparisonResult compared(RunFolder base, RunFolder next) {
    return ComparisonResult.of(
        RunSet.of(List.of(base.path()), true),
        RunSet.of(List.of(next.path()), true),
        new Margins(0.05, 0.02, false));
  }
}
