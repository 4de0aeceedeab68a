package dev.shakedown.results.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.DoubleRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Checks the statistics of compare, trend and accept against values that were worked out
 * independently.
 */
class AcrossRunsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 500, 7, 500, 0.00764909605",
    "0, 500, 5, 500, 0.03093765782",
    "0, 500, 4, 500, 0.06212481288",
    "0, 200, 1, 200, 0.5",
    "3, 1000, 17, 200, 2.334284768e-11"
  })
  void fishersOneSidedTest(int before, int trialsBefore, int after, int trialsAfter, double p) {
    assertThat(Rate.of(after, trialsAfter).pAbove(Rate.of(before, trialsBefore)))
        .isCloseTo(p, withinPercentage(1e-6));
  }

  @Test
  void holmsCorrection() {
    assertThat(Holm.adjust(new double[] {0.3, 0.001, 0.02, 0.008, 0.04}))
        .containsExactly(new double[] {0.3, 0.005, 0.06, 0.032, 0.08}, within(1e-12));
  }

  @Test
  void theZScoreFromTheMedianAndMad() {
    assertThat(MedianAndMad.of(100, 101, 99, 100.5, 99.5, 100.2, 99.8, 92).zScore(92))
        .isCloseTo(-10.656954, within(1e-5));
  }

  @Property(seed = "8", tries = 300)
  void anySeriesIsCutIntoLevelsThatAreSustained(
      @ForAll @Size(min = 1, max = 60) List<@DoubleRange(min = -50, max = 50) Double> values) {
    List<Integer> starts =
        ChangePoints.find(
            values.stream().mapToDouble(Double::doubleValue).toArray(),
            (from, to) -> Math.abs(to - from));
    assertThat(starts).startsWith(0).endsWith(values.size());
    assertThat(IntStream.range(1, starts.size()).map(i -> starts.get(i) - starts.get(i - 1)))
        .allMatch(length -> length >= ChangePoints.MIN_LEVEL_LENGTH || starts.size() == 2);
  }
}
