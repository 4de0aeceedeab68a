package dev.shakedown.results.summary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.Runs;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.stats.Rate;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class VerdictTest {
  @TempDir Path folder;

  @Test
  void aCleanRunPasses() throws IOException {
    Summary summary = new Runs().point(1, 3).ok(90, 100, 110).judge(folder);
    PointResult result = summary.results().get(0);
    assertThat(summary.verdict()).isEqualTo(Verdict.PASS);
    assertThat(result.metrics().get("speed").estimate().value()).isEqualTo(100);
    assertThat(result.latencies().get("wait").histogram().getTotalCount()).isEqualTo(30);
    assertThat(result.latencies().get("wait").trialMean().trials()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource(
      value = Outcome.class,
      mode = EnumSource.Mode.EXCLUDE,
      names = {"OK", "ERROR"})
  void oneUnexpectedOutcomeFailsTheRun(Outcome outcome) throws IOException {
    Summary summary = new Runs().point(1, 4).okTimes(3).faulty(1, outcome, "planted").judge(folder);
    assertThat(summary.verdict()).isEqualTo(Verdict.FAIL);
    assertThat(summary.results().get(0).failureRate().value()).isEqualTo(0.25);
    assertThat(summary.results().get(0).hangRate().value())
        .isEqualTo(outcome == Outcome.HUNG ? 0.25 : 0);
  }

  @Test
  void anErrorIsLeftOutOfTheRatesAndCannotPass() throws IOException {
    Summary summary =
        new Runs().point(1, 4).okTimes(3).faulty(1, Outcome.ERROR, "bug").judge(folder);
    assertThat(summary.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(summary.hasErrors()).isTrue();
    assertThat(summary.results().get(0).failureRate()).isEqualTo(Rate.of(0, 3));
  }

  @Test
  void expectedExhaustionPassesAndHasAnOnset() throws IOException {
    Runs runs = new Runs().of(Runs.scenario("load"));
    runs.point(80, 1)
        .faulty(1, Outcome.EXHAUSTED, "none free")
        .point(5, 1)
        .okTimes(1)
        .point(20, 1)
        .okTimes(1);
    Summary summary =
        runs.point(40, 2).okTimes(1).faulty(1, Outcome.EXHAUSTED, "none free").judge(folder);
    assertThat(summary.verdict()).isEqualTo(Verdict.PASS);
    assertThat(summary.onsets())
        .containsExactly(new ExhaustionOnset("demo", Map.of("mode", "plain"), "load", 40L, 20L));
  }

  @Test
  void onlyAnOptionalSkipLetsARunPass() throws IOException {
    Function<Boolean, Runs> skipping =
        required -> new Runs().point(1, 1).okTimes(1).point(2, "gpu", 1, required, "no GPU");
    assertThat(skipping.apply(false).judge(folder.resolve("optional")).verdict())
        .isEqualTo(Verdict.PASS);
    assertThat(skipping.apply(true).judge(folder.resolve("required")).verdict())
        .isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(
            new Runs().point(1, "gpu", 1, false, "no GPU").judge(folder.resolve("all")).verdict())
        .isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void skippedPointsAreNamedByAsFewParametersAsTellThemApart() throws IOException {
    Runs runs =
        new Runs()
            .point(1, "cpu", 1, false, null)
            .okTimes(1)
            .point(2, "mps", 1, false, null)
            .okTimes(1);
    runs.point(1, "gpu", 1, false, "no GPU")
        .point(2, "gpu", 1, false, "no GPU")
        .point(1, "mps", 1, false, "no MPS");

    assertThat(runs.judge(folder).notChecked())
        .map(NotChecked::what)
        .containsExactly("demo mode=gpu", "demo load=1 mode=mps");
  }

  @Test
  void aLimitThatAppliesToNoPointIsInconclusive() throws IOException {
    Runs runs = new Runs().point(1, 1).okTimes(1);
    runs.header()
        .plan()
        .limits()
        .add(new Limit("demo", Map.of("load", List.of("2")), "speed", 1.0, null));
    Summary summary = runs.judge(folder);
    assertThat(summary.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(summary.notChecked())
        .map(NotChecked::what)
        .containsExactly("the limit on demo speed");
  }

  @Test
  void anInterruptedRunCanFailButNotPass() throws IOException {
    Runs runs = new Runs().point(1, 9).okTimes(3).ending(RunState.INTERRUPTED);
    assertThat(runs.judge(folder.resolve("clean")).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(runs.faulty(1, Outcome.HUNG, "probe").judge(folder.resolve("hung")).verdict())
        .isEqualTo(Verdict.FAIL);
  }

  @ParameterizedTest
  @CsvSource({
    "speed,99,,PASS",
    "speed,101,,FAIL",
    "speed,,99,FAIL",
    "speed,100,100,PASS",
    "wait.p50,,100,PASS",
    "wait.max,,109,FAIL",
    "wait.p99,,1e9,INCONCLUSIVE",
    "absent,,1,INCONCLUSIVE"
  })
  void aLimitOnAMetricDecidesTheVerdict(String metric, Double min, Double max, Verdict verdict)
      throws IOException {
    assertThat(
            new Runs().point(1, 3).ok(90, 100, 110).limit(metric, min, max).judge(folder).verdict())
        .isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({
    "0,299,0.01,PASS",
    "0,298,0.01,INCONCLUSIVE",
    "1,473,0.01,PASS",
    "1,472,0.01,INCONCLUSIVE",
    "2,100,0.01,INCONCLUSIVE",
    "4,100,0.01,FAIL",
    "0,5,0,PASS",
    "1,500,0,FAIL"
  })
  void aLimitOnTheHangRateIsDecidedByExactBounds(int hangs, int trials, double max, Verdict verdict)
      throws IOException {
    Runs runs =
        new Runs().point(1, trials).okTimes(trials - hangs).faulty(hangs, Outcome.HUNG, "probe");
    assertThat(runs.limit(Limit.HANG_RATE, null, max).judge(folder).verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"hang_rate,FAIL", "failure_rate,PASS"})
  void allowingHangsDoesNotAllowCrashes(String metric, Verdict verdict) throws IOException {
    Runs runs =
        new Runs()
            .point(1, 50)
            .okTimes(49)
            .faulty(1, Outcome.CRASHED, "probe")
            .limit(metric, null, 0.5);
    assertThat(runs.judge(folder).verdict()).isEqualTo(verdict);
  }

  @Test
  void failuresThatDifferOnlyInNumbersShareASignature() throws IOException {
    Runs runs =
        new Runs()
            .point(1, 4)
            .faulty(1, Outcome.HUNG, "probe")
            .faulty(1, Outcome.WRONG, "message 17 is corrupt")
            .faulty(2, Outcome.WRONG, "message 9 is corrupt");
    assertThat(runs.judge(folder).results().get(0).signatures())
        .map(each -> each.count() + " " + each.text())
        .containsExactly("3 message N is corrupt", "1 probe");
  }
}
