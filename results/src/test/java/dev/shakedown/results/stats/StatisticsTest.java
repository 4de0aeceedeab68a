package dev.shakedown.results.stats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatisticsTest {
  /** The expected values were computed in exact rational arithmetic. */
  @ParameterizedTest
  @CsvSource({
    "0,300,0,0.0122209747,0.0099360819",
    "1,200,0.0001265810,0.0275418985,0.0234984704",
    "17,200,0.0502959186,0.1326051658,0.1247711332"
  })
  void ratesHaveExactIntervals(int events, int trials, double low, double high, double oneSided) {
    Rate rate = Rate.of(events, trials);
    assertThat(new double[] {rate.low(), rate.high(), rate.upperBound()})
        .containsExactly(new double[] {low, high, oneSided}, within(1e-9));
  }

  @Property(seed = "1", tries = 300)
  void aRateLiesInsideItsBounds(
      @ForAll @IntRange(max = 500) int events, @ForAll @IntRange(max = 5000) int clean) {
    Assume.that(events + clean > 0);
    Rate rate = Rate.of(events, events + clean);
    assertThat(
            List.of(
                0.0,
                rate.low(),
                rate.lowerBound(),
                rate.value(),
                rate.upperBound(),
                rate.high(),
                1.0))
        .isSorted();
  }

  @Test
  void aMeanHasStudentsInterval() {
    Estimate estimate = meanOf(100, 102, 98, 101, 99);
    double half = 2.7764451 * Math.sqrt(2.5 / 5);
    assertThat(new double[] {estimate.low(), estimate.value(), estimate.high()})
        .containsExactly(new double[] {100 - half, 100, 100 + half}, within(1e-6));
  }

  @Test
  void oneTrialGivesNoInterval() {
    assertThat(meanOf(5)).isEqualTo(new Estimate(5, null, null, 1));
  }

  @Test
  void theIntervalOfThreeTrialsCoversTheTruthNineteenTimesInTwenty() {
    Random random = new Random(1);
    long covered =
        Stream.generate(
                () ->
                    meanOf(
                        DoubleStream.generate(() -> 1e9 + random.nextGaussian())
                            .limit(3)
                            .toArray()))
            .limit(4000)
            .filter(estimate -> estimate.low() < 1e9 && 1e9 < estimate.high())
            .count();
    assertThat(covered / 4000.0).isBetween(0.935, 0.965);
  }

  @Test
  void aPercentileNeedsASampleBeyondIt() {
    Histogram histogram = new Histogram(3);
    assertThat(Statistic.MAX.of(histogram)).isNull();
    LongStream.rangeClosed(1, 99).forEach(histogram::recordValue);
    assertThat(Statistic.P99.of(histogram)).isNull();
    histogram.recordValue(100);
    assertThat(Statistic.P99.of(histogram)).isEqualTo(99);
    assertThat(Statistic.P999.of(histogram)).isNull();
    LongStream.rangeClosed(101, 1000).forEach(histogram::recordValue);
    assertThat(Statistic.P999.of(histogram)).isEqualTo(999);
  }

  private static Estimate meanOf(double... values) {
    RunningMean mean = new RunningMean();
    Arrays.stream(values).forEach(mean::add);
    return mean.estimate(Double.POSITIVE_INFINITY);
  }
}
