package dev.shakedown.results.compare;

import static dev.shakedown.results.digest.Digests.noisy;
import static dev.shakedown.results.digest.Digests.run;
import static dev.shakedown.results.digest.Digests.runSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.shakedown.results.Runs;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompareTest {
  private static final Margins USUAL = new Margins(0.05, 0.02, false);
  private static final double[] FLAT = {100, 100.1, 99.9};

  private final Random random = new Random(8);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"0.03, IMPROVED", "0.05, SAFE"})
  void theWorkedExampleHasItsInterval(double margin, ComparisonRow.Judgement verdict) {
    ComparisonRow row =
        compare(
            margin, new double[] {100, 102, 98, 101, 99}, new double[] {106, 109, 104, 108, 107});
    assertThat(new double[] {row.ratio(), row.low(), row.high()})
        .containsExactly(new double[] {1.0679676, 1.0417653, 1.0948290}, within(1e-6));
    assertThat(row.verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"0.03, REGRESSED", "0.05, INCONCLUSIVE", "0.1, SAFE"})
  void aRowRegressesOnlyWithItsWholeIntervalPastTheMargin(
      double margin, ComparisonRow.Judgement verdict) {
    ComparisonRow row =
        compare(
            margin, new double[] {106, 109, 104, 108, 107}, new double[] {100, 102, 98, 101, 99});
    assertThat(row.verdict()).isEqualTo(verdict);
    assertThat(row.needed() != null && row.needed() > 5)
        .isEqualTo(verdict == ComparisonRow.Judgement.INCONCLUSIVE);
  }

  @Test
  void constantsZerosAndSingleTrialsAreJudgedWithoutNaN() {
    assertThat(compare(0.05, new double[] {5, 5}, new double[] {5, 5}).verdict())
        .isEqualTo(ComparisonRow.Judgement.SAFE);
    assertThat(compare(0.05, new double[] {0, 0}, new double[] {0, 0}).verdict())
        .isEqualTo(ComparisonRow.Judgement.SAFE);
    assertThat(compare(0.05, new double[] {5, 5}, new double[] {0, 0}))
        .extracting(ComparisonRow::verdict, ComparisonRow::ratio)
        .containsExactly(ComparisonRow.Judgement.REGRESSED, 0.0);
    assertThat(compare(0.05, new double[] {5}, new double[] {1}))
        .extracting(ComparisonRow::verdict, ComparisonRow::low)
        .containsExactly(ComparisonRow.Judgement.INCONCLUSIVE, null);
  }

  /** The last is the hardest case: every metric lies exactly at the margin. */
  @ParameterizedTest
  @CsvSource({"0.01, 100, 0", "0.2, 100, 20", "0.01, 95, 20"})
  void fiftyMetricsThatHaveNotRegressedSeldomFail(double noise, double mean, int mostOf400) {
    assertThat(
            timesOf(
                400,
                Verdict.FAIL,
                () ->
                    ComparisonResult.of(
                        runSet(run("n", 0, noisy(random, 50, 5, metric -> 100, noise))),
                        runSet(run("n", 1, noisy(random, 50, 5, metric -> mean, noise))),
                        USUAL)))
        .isLessThanOrEqualTo(mostOf400);
  }

  /** The second is as far past the margin as a time that has grown by a tenth. */
  @ParameterizedTest
  @ValueSource(doubles = {90, 95 * 1.05 / 1.1})
  void oneSlowdownOfTenPercentAmongFiftyMetricsIsCaught(double slow) {
    assertThat(
            timesOf(
                400,
                Verdict.FAIL,
                () ->
                    ComparisonResult.of(
                        runSet(run("n", 0, noisy(random, 50, 5, metric -> 100, 0.01))),
                        runSet(
                            run(
                                "n",
                                1,
                                noisy(random, 50, 5, metric -> metric == 7 ? slow : 100, 0.01))),
                        USUAL)))
        .isGreaterThanOrEqualTo(380);
  }

  @Test
  void nodesThatDifferArePairedAndOneThatIsMissingIsNoPass() {
    Function<Double, Stream<RunDigest>> fleet =
        share ->
            IntStream.range(0, 4)
                .mapToObj(
                    node ->
                        run(
                            "n" + node,
                            0,
                            noisy(random, 1, 3, metric -> share * 100 * (1 + node), 0.002)));
    RunSet base = runSet(fleet.apply(1.0));
    assertThat(ComparisonResult.of(base, runSet(fleet.apply(0.9)), USUAL).verdict())
        .isEqualTo(Verdict.FAIL);
    assertThat(ComparisonResult.of(base, runSet(fleet.apply(1.0)), USUAL).verdict())
        .isEqualTo(Verdict.PASS);
    ComparisonResult fewer = ComparisonResult.of(base, runSet(fleet.apply(1.0).limit(3)), USUAL);
    assertThat(fewer.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(fewer.notChecked().get(0).why()).isEqualTo("NEW lacks this result on n3");
  }

  @Test
  void oneNodeThatHalvedIsNotAveragedAway() {
    IntFunction<RunSet> fleet =
        slow ->
            runSet(
                IntStream.range(0, 64)
                    .mapToObj(
                        node ->
                            run(
                                "n" + node,
                                0,
                                noisy(random, 1, 3, metric -> node == slow ? 50 : 100, 0.01))));
    assertThat(ComparisonResult.of(fleet.apply(-1), fleet.apply(3), USUAL).notChecked())
        .singleElement()
        .matches(item -> item.required() && item.why().endsWith("far worse on n3"));
  }

  @Test
  void moreOfAKnownWrongAnswerFails() throws IOException {
    assertThat(
            ComparisonResult.of(
                    stored(
                        "one", new Runs().point(1, 6).okTimes(5).faulty(1, Outcome.WRONG, "bad")),
                    stored(
                        "two", new Runs().point(1, 6).okTimes(4).faulty(2, Outcome.WRONG, "bad")),
                    USUAL)
                .verdict())
        .isEqualTo(Verdict.FAIL);
  }

  @Test
  void differencesBetweenRunsAreNoise() {
    Function<Double, RunDigest> at =
        level -> run("n", 0, noisy(random, 1, 20, metric -> level, 0.001));
    assertThat(
            ComparisonResult.of(runSet(at.apply(100.0)), runSet(at.apply(88.0)), USUAL).verdict())
        .isEqualTo(Verdict.FAIL);
    RunSet unsteady = runSet(Stream.of(100.0, 85.0, 115.0).map(at));
    assertThat(ComparisonResult.of(unsteady, runSet(at.apply(88.0)), USUAL).verdict())
        .isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(
            ComparisonResult.of(unsteady, runSet(Stream.of(88.0, 75.0, 100.0).map(at)), USUAL)
                .verdict())
        .isEqualTo(Verdict.INCONCLUSIVE);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 7, 500, FAIL",
    "0, 4, 500, PASS",
    "0, 1, 200, INCONCLUSIVE",
    "0, 0, 149, PASS",
    "0, 0, 148, INCONCLUSIVE",
    "20, 0, 100, PASS"
  })
  void aStressScenariosRateRegressesByAnExactTestAndIsSafeByItsBound(
      int before, int after, int trials, Verdict verdict) {
    ComparisonResult compared =
        ComparisonResult.of(
            runSet(run("n", 0, Map.of(), Rate.of(before, trials))),
            runSet(run("n", 1, Map.of(), Rate.of(after, trials))),
            USUAL);
    assertThat(compared.verdict()).isEqualTo(verdict);
    assertThat(compared.newSignatures()).hasSize(after > 0 ? 1 : 0);
  }

  @Test
  void aBenchmarkThatFailsInANewWayDoesNotPass() {
    assertThat(
            ComparisonResult.of(
                    runSet(run("n", 0, FLAT)),
                    runSet(run("n", 1, Map.of(), Rate.of(1, 4), FLAT)),
                    USUAL)
                .verdict())
        .isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void aNewWrongAnswerFailsAndAMissingResultOrADamagedRunIsNoPass() throws IOException {
    RunSet base = stored("base", new Runs().point(1, 200).okTimes(200).point(2, 200).okTimes(200));
    assertThat(ComparisonResult.of(base, base, USUAL).verdict()).isEqualTo(Verdict.PASS);
    assertThat(
            ComparisonResult.of(
                    base,
                    stored(
                        "wrong",
                        new Runs()
                            .point(1, 999)
                            .okTimes(998)
                            .faulty(1, Outcome.WRONG, "bad sum")
                            .point(2, 200)
                            .okTimes(200)),
                    USUAL)
                .verdict())
        .isEqualTo(Verdict.FAIL);
    assertThat(
            ComparisonResult.of(base, stored("fewer", new Runs().point(1, 200).okTimes(200)), USUAL)
                .notChecked())
        .filteredOn(NotChecked::required)
        .map(item -> ReportLine.of(item).format())
        .containsExactly("inconclusive: demo load=2 mode=plain: NEW lacks this result");
    Files.writeString(
        Files.createDirectories(folder.resolve("base-2")).resolve("run.json"), "{\"format\": 9}");
    ComparisonResult damaged =
        ComparisonResult.of(
            base,
            RunSet.of(List.of(folder.resolve("base"), folder.resolve("base-2")), true),
            USUAL);
    assertThat(damaged.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(damaged.notChecked().get(0).why()).contains("base-2/run.json", "newer Shakedown");
  }

  @Test
  void tailsGateOnRequestAndSmallTrialsArePooledForThem() throws IOException {
    Runs spiky = new Runs().point(1, 400);
    IntStream.range(0, 80)
        .forEach(group -> spiky.ok(100, 100, 100, 100).ok(group % 2 == 0 ? 100 : 104));
    RunSet both = stored("both", spiky.point(2, 400).okTimes(400));
    Margins tight = new Margins(0.03, 0.02, false);
    assertThat(ComparisonResult.of(both.at("load", "2"), both.at("load", "1"), tight).verdict())
        .isEqualTo(Verdict.PASS);
    assertThat(
            ComparisonResult.of(
                    both.at("load", "2"), both.at("load", "1"), new Margins(0.03, 0.02, true))
                .findings())
        .filteredOn(Finding::fails)
        .map(finding -> finding.text().split(" ")[0])
        .containsExactly("wait.p99", "wait.p999");
  }

  @Test
  void itOpensWithWhatDiffersAndWarnsOfTwoChanges() {
    Rate clean = Rate.of(0, 3);
    ComparisonResult compared =
        ComparisonResult.of(
            runSet(
                run(
                    "n",
                    0,
                    Map.of("driver.version", "570.10", "kernel.release", "6.1"),
                    clean,
                    FLAT)),
            runSet(
                run(
                    "n",
                    1,
                    Map.of("driver.version", "580.5", "kernel.release", "6.8"),
                    clean,
                    FLAT)),
            USUAL);
    assertThat(compared.brief().text())
        .startsWith("What differs")
        .containsPattern("driver.version +570.10 +580.5")
        .contains("PASS", "more than one thing changed (driver, kernel)");
  }

  private RunSet stored(String name, Runs runs) throws IOException {
    return RunSet.of(List.of(runs.write(folder.resolve(name)).path()), true);
  }

  private static long timesOf(int times, Verdict verdict, Supplier<ComparisonResult> comparison) {
    long count =
        Stream.generate(comparison)
            .limit(times)
            .filter(compared -> compared.verdict() == verdict)
            .count();
    System.out.println(verdict + " in " + count + " of " + times);
    return count;
  }

  private static ComparisonRow compare(double margin, double[] base, double[] next) {
    return ComparisonResult.of(
            runSet(run("n", 0, base)), runSet(run("n", 1, next)), new Margins(margin, 0.02, false))
        .rows()
        .get(0);
  }
}
