package dev.shakedown.cli.hardware;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.cli.suite.Planner;
import dev.shakedown.cli.suite.Suite;
import dev.shakedown.cli.suite.Suites;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.plan.ScenarioCatalog;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.summary.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HardwareCheckTest {
  private static final Host HOST = Host.local();
  private static final ScenarioCatalog CATALOG = ScenarioCatalog.load();

  @Test
  void everyScenarioThatCanUseAGpuHasAStep() throws Exception {
    assertThat(SuiteEntry.all())
        .map(SuiteEntry::name)
        .containsAll(
            CATALOG.names().stream()
                .filter(name -> CATALOG.get(name).parameters().named("gpu").isPresent())
                .toList());
  }

  @Test
  void everyStepIsAValidSuiteThatIsSafeAndSmallEnoughForASlowGpu(@TempDir Path folder)
      throws Exception {
    for (SuiteEntry entry : SuiteEntry.all()) {
      String text =
          entry.fitted(HOST, CATALOG.get(entry.name()), Map.of("gpu", "3"), 1024).asSuite();
      Path file = Files.writeString(folder.resolve("suite.toml"), text);
      Suite.Entry read = Suites.choose(HOST, List.of(file.toString()), CATALOG).entries().get(0);

      for (Params params : Planner.combinations(HOST, read.definition(), read.params())) {
        assertThat(read.definition().isDisruptive(params)).as(text).isFalse();
        assertThat(params.canonical().get("sharing")).as(text).isNotIn("cpu", "mps-site");
        assertThat(Integer.parseInt(params.canonical().getOrDefault("bodies", "0")))
            .as(text)
            .isLessThanOrEqualTo(1024);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 1024", "2.5e7, 2048", "1.2e11, 131072"})
  void theWorkFollowsTheMeasuredSpeed(double speed, int bodies) {
    assertThat(HardwareCheck.maxBodies(speed)).isEqualTo(bodies);
  }

  @Property(tries = 200, seed = "1")
  void ifAllStepsHangEachStillGetsItsShareAndTheCheckEndsInTime(
      @ForAll @IntRange(min = 15, max = 3600) int seconds,
      @ForAll @IntRange(min = 1, max = 60) int steps) {
    TimeBudget budget = new TimeBudget(Duration.ofSeconds(seconds));
    Duration elapsed = Duration.ZERO;
    for (int left = steps; left > 0; left--) {
      Duration limit = budget.limitOfNextStep(elapsed, left);
      assertThat(limit.toMillis()).isGreaterThanOrEqualTo(Math.min(12_000, 749L * seconds / steps));
      elapsed = elapsed.plus(limit);
    }

    assertThat(elapsed).isLessThanOrEqualTo(Duration.ofSeconds(seconds - 3));
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # run's verdict, point's, exit status, stopped, state, check's verdict
          PASS,         PASS,         0,   false, PASS,         PASS
          INCONCLUSIVE, ,             3,   false, SKIPPED,      PASS
          INCONCLUSIVE, INCONCLUSIVE, 3,   false, INCONCLUSIVE, INCONCLUSIVE
          FAIL,         ,             1,   false, FAIL,         FAIL
          FAIL,         FAIL,         143, true,  FAIL,         FAIL
          PASS,         PASS,         ,    true,  INCONCLUSIVE, INCONCLUSIVE
          PASS,         PASS,         4,   false, ERROR,        INCONCLUSIVE
          ,             ,             ,    true,  INCONCLUSIVE, INCONCLUSIVE
          ,             ,             0,   false, ERROR,        INCONCLUSIVE
          ,             ,             1,   false, ERROR,        INCONCLUSIVE
          """)
  void onlyAStepThatFinishedWellOrWasNotNeededLetsTheCheckPass(
      Verdict ofRun,
      Verdict ofPoint,
      Integer status,
      boolean stopped,
      Step.State state,
      Verdict ofCheck) {
    StepOutput.PointResult point =
        new StepOutput.PointResult("mps.server", Map.of(), "no MPS", ofPoint, Map.of());
    StepOutput result =
        ofRun == null
            ? null
            : new StepOutput(ofRun, false, List.of(), List.of(), List.of(point), List.of());

    Step step =
        new StepJudge("step", "01", Duration.ZERO, stopped ? "late" : null, status).of(result);

    assertThat(step.state()).isEqualTo(state);
    assertThat(CheckResult.of("node", false, Duration.ZERO, List.of(step), List.of()).verdict())
        .isEqualTo(ofCheck);
  }

  @Test
  void whatOneStepCouldNotSeeIsListedUnlessAnotherSawItOnThatGpu() {
    NotChecked link = NotChecked.optional("the link of GPU 0", "nothing was copied");
    Step withGap = passedOn("0", List.of(link));

    assertThat(notCheckedBy(withGap, passedOn("1", List.of()))).containsExactly(link.on("node"));
    assertThat(notCheckedBy(withGap, passedOn("0", List.of()))).isEmpty();
  }

  private static Step passedOn(String gpu, List<NotChecked> notChecked) {
    StepOutput.PointResult point =
        new StepOutput.PointResult("gpu.copy", Map.of("gpu", gpu), null, Verdict.PASS, Map.of());
    return new StepJudge("step", "01", Duration.ZERO, null, 0)
        .of(new StepOutput(Verdict.PASS, false, List.of(), notChecked, List.of(point), List.of()));
  }

  private static List<NotChecked> notCheckedBy(Step... steps) {
    return CheckResult.of("node", false, Duration.ZERO, List.of(steps), List.of()).notChecked();
  }
}
