package dev.shakedown.results.trend;

import static dev.shakedown.results.digest.Digests.noisy;
import static dev.shakedown.results.digest.Digests.run;
import static dev.shakedown.results.digest.Digests.runSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.Runs;
import dev.shakedown.results.digest.Digests;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrendTest {
  private static final Thresholds USUAL = new Thresholds(0.05, 0.2, false, null);
  private static final Instant NOW = Instant.parse("2027-03-01T00:00:00Z");

  private final Random random = new Random(8);

  @TempDir Path folder;

  /** Judged anew each night, as a timer would. A spike comes on one night in twenty. */
  @Test
  void aYearOfNoiseAndSpikesNeverPages() {
    long pages = 0;
    for (int year = 0; year < 10; year++) {
      List<Double> values =
          DoubleStream.generate(
                  () ->
                      100
                          * (1 + 0.01 * random.nextGaussian())
                          * (random.nextInt(20) == 0 ? 0.9 : 1))
              .limit(365)
              .boxed()
              .toList();
      List<Integer> runs = IntStream.range(0, 365).boxed().toList();
      pages +=
          IntStream.rangeClosed(1, 365)
              .filter(
                  nights ->
                      Series.ofMetric(
                              Digests.POINT,
                              Digests.measure(0),
                              runs.subList(0, nights),
                              values.subList(0, nights),
                              USUAL)
                          .stillWorse()
                          .contains(true))
              .count();
    }
    assertThat(pages).isZero();
  }

  @Test
  void aStepIsFoundAtItsNightWhereverItLies() {
    for (int step = 4; step <= 56; step++) {
      int at = step;
      assertThat(trend(60, night -> night < at ? 100 : 90).changes())
          .map(Change::index)
          .as("a step at %d", at)
          .containsExactly(at);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "90, 1, PASS",
    "90, 3, PASS",
    "90, 4, FAIL",
    "75, 1, FAIL",
    "75, 2, FAIL",
    "97, 20, PASS",
    "150, 1, PASS",
    "0, 1, FAIL"
  })
  void whatPagesIsSustainedOrGross(double level, int nights, Verdict verdict) {
    Trend trend = trend(40, night -> night < 40 - nights ? 100 : level);
    assertThat(trend.verdict()).isEqualTo(verdict);
    assertThat(trend.changes())
        .map(Change::index)
        .isEqualTo(verdict == Verdict.FAIL ? List.of(40 - nights) : List.of());
  }

  @Test
  void aBriefLevelInALongHistoryIsFoundAndNoLongerStands() {
    Trend trend = trend(1000, night -> night >= 500 && night < 506 ? 90 : night == 700 ? 50 : 100);
    assertThat(trend.changes())
        .map(change -> change.index() + " " + change.verdict() + " " + change.stands())
        .containsExactly("500 regressed false", "506 improved false");
    assertThat(trend.verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void aSlowSlideIsCaughtButAWanderIsNot() {
    assertThat(trend(200, night -> 100 - 0.055 * night).changes()).isEmpty();
    assertThat(trend(200, night -> 100 - 0.1 * night).verdict()).isEqualTo(Verdict.FAIL);
  }

  @ParameterizedTest
  @CsvSource({"1, PASS", "6, FAIL"})
  void aRiseInHangsPagesOnItsFirstNight(int hangs, Verdict verdict) {
    RunSet runSet =
        runSet(
            IntStream.range(0, 30)
                .mapToObj(
                    night ->
                        run(
                            "n",
                            night,
                            Map.of(),
                            Rate.of(night == 29 ? hangs : night == 9 ? 1 : 0, 200))));
    assertThat(Trend.of(runSet, USUAL, Acknowledgements.NONE, NOW).verdict()).isEqualTo(verdict);
  }

  @Test
  void aChangeNamesItsCauseAndItsOwnLineAcknowledgesItAndNoLaterOne() throws IOException {
    IntFunction<RunSet> history =
        nights ->
            runSet(
                IntStream.range(0, nights)
                    .mapToObj(
                        night ->
                            run(
                                "n 1",
                                night,
                                Map.of("driver.version", night < 10 ? "570" : "580"),
                                Rate.of(0, 1),
                                new double[] {night < 10 ? 100 : night < 20 ? 90 : 80})));
    Change change = Trend.of(history.apply(20), USUAL, Acknowledgements.NONE, NOW).changes().get(0);
    assertThat(change.formatCoinciding()).isEqualTo("driver.version 570 → 580");
    assertThat(change.time()).isEqualTo("2027-01-11T02:00:00Z");

    Acknowledgements known =
        Acknowledgements.read(
            Files.writeString(
                folder.resolve("known"),
                "\uFEFF# ours\r\n\r\n"
                    + change.acknowledgement().toUpperCase(Locale.ROOT)
                    + "  # ticket\r\n"));
    assertThat(Trend.of(history.apply(20), USUAL, known, NOW).verdict()).isEqualTo(Verdict.PASS);
    assertThat(Trend.of(history.apply(30), USUAL, known, NOW).findings())
        .singleElement()
        .extracting(Finding::text)
        .asString()
        .contains("2027-01-21");
    assertThatThrownBy(
            () ->
                Acknowledgements.read(
                    Files.writeString(folder.resolve("known"), "\nyesterday n demo m0")))
        .hasMessageContaining("known, line 2");
  }

  @Test
  void aStaleOrShortHistoryOrALostFigureIsInconclusive() {
    RunSet steady =
        runSet(IntStream.range(0, 10).mapToObj(night -> run("n", night, new double[] {100})));
    Thresholds fresh = new Thresholds(0.05, 0.2, false, Duration.ofDays(2));
    assertThat(
            Trend.of(steady, fresh, Acknowledgements.NONE, Instant.parse("2027-01-11T12:00:00Z"))
                .verdict())
        .isEqualTo(Verdict.PASS);
    assertThat(Trend.of(steady, fresh, Acknowledgements.NONE, NOW).verdict())
        .isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(trend(3, night -> 100).verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    RunSet lost =
        runSet(
            IntStream.range(0, 30)
                .mapToObj(
                    night ->
                        run(
                            "n",
                            night,
                            noisy(random, night >= 9 ? 1 : 2, 1, metric -> 100, 0.01))));
    assertThat(Trend.of(lost, USUAL, Acknowledgements.NONE, NOW).notChecked())
        .map(item -> ReportLine.of(item).format())
        .containsExactly(
            "inconclusive: demo m1: the newest run lacks it; if that is meant, acknowledge it like:"
                + " 2027-01-10 n demo m1");
    assertThat(
            Trend.of(
                    lost,
                    USUAL,
                    new Acknowledgements(List.of(List.of("2027-01-10", "n", "demo", "m1"))),
                    NOW)
                .verdict())
        .isEqualTo(Verdict.PASS);
  }

  @Test
  void aGrossFallEarlyInAHistoryGoesOnPaging() {
    for (int nights = 4; nights < 20; nights++) {
      assertThat(trend(nights, night -> night < 3 ? 100 : 60).changes())
          .map(Change::index)
          .as("after %d nights", nights)
          .containsExactly(3);
    }
  }

  @ParameterizedTest
  @CsvSource({"21, 26", "22, 23"})
  void anAcknowledgedFallDoesNotCoverACollapseJustAfterIt(int collapse, int nights) {
    String line = trend(21, night -> night < 20 ? 100 : 75).changes().get(0).acknowledgement();
    RunSet later =
        runSet(
            IntStream.range(0, nights)
                .mapToObj(
                    night ->
                        run(
                            "n",
                            night,
                            new double[] {night < 20 ? 100 : night < collapse ? 75 : 20})));
    assertThat(
            Trend.of(later, USUAL, new Acknowledgements(List.of(List.of(line.split(" ")))), NOW)
                .verdict())
        .isEqualTo(Verdict.FAIL);
  }

  @Test
  void aSteadyHistoryDoesNotExcuseABrokenLimitARequiredSkipOrAPointThatNeverWorks()
      throws IOException {
    Map<Runs, Verdict> tonight =
        Map.of(
            new Runs().point(1, 1).okTimes(1), Verdict.PASS,
            new Runs().point(1, 1).okTimes(1).limit("speed", 1000.0, null), Verdict.FAIL,
            new Runs().point(1, 1).okTimes(1).point(2, "plain", 1, true, "no GPU"),
                Verdict.INCONCLUSIVE,
            new Runs().point(1, 1).faulty(1, Outcome.FAILED, "no"), Verdict.INCONCLUSIVE);
    for (Map.Entry<Runs, Verdict> each : tonight.entrySet()) {
      RunDigest run =
          RunSet.of(
                  List.of(each.getKey().write(Files.createTempDirectory(folder, "run")).path()),
                  false)
              .runs()
              .get(0);
      assertThat(
              Trend.of(
                      runSet(Collections.nCopies(6, run).stream()),
                      USUAL,
                      Acknowledgements.NONE,
                      NOW)
                  .verdict())
          .isEqualTo(each.getValue());
    }
  }

  private Trend trend(int nights, IntToDoubleFunction level) {
    return Trend.of(
        runSet(
            IntStream.range(0, nights)
                .mapToObj(
                    night ->
                        run(
                            "n",
                            night,
                            noisy(random, 1, 1, metric -> level.applyAsDouble(night), 0.01)))),
        USUAL,
        Acknowledgements.NONE,
        NOW);
  }
}
