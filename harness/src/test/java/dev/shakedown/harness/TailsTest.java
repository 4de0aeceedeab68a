package dev.shakedown.harness;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the native recorder to the trial's histogram, on samples whose truth is known. */
class TailsTest {
  private static final Path TAILS =
      NativeFile.WARDEN.path().getParent().resolveSibling("fixtures/tails");

  @AutoClose private final TrialFixture fixture = new TrialFixture();

  @Test
  void theNativeHistogramIsHdrHistogramsOwn(@TempDir Path folder) throws IOException {
    long[] samples =
        LongStream.concat(
                new SplittableRandom(1)
                    .doubles(100_000, 0, 46)
                    .mapToLong(power -> (long) Math.pow(2, power)),
                LongStream.range(0, 47)
                    .flatMap(power -> LongStream.of((1L << power) - 1, 1L << power)))
            .toArray();
    Histogram expected = new Histogram(3);
    LongStream.of(samples).forEach(expected::recordValue);
    Path file =
        Files.writeString(
            folder.resolve("samples"),
            LongStream.of(samples).mapToObj(Long::toString).collect(joining("\n")));

    assertThat(timesOf("record <" + file)).isEqualTo(expected);
  }

  /**
   * One stall of 50 ms in 10 s covers 0.5% of the time. So the top 0.5% of the messages wait,
   * evenly from nothing up to the whole of it.
   */
  @Test
  void aStallInAPacedLoopShowsAtItsPercentile() throws IOException {
    Histogram times = timesOf("stall rate=10000 count=100000 trip=200 stall=50000000");

    assertThat(times.getTotalCount()).isEqualTo(100_000);
    assertThat(
            DoubleStream.of(50, 99.4, 99.6, 99.75, 99.9, 100)
                .map(percentile -> times.getValueAtPercentile(percentile) / 1e6)
                .toArray())
        .containsExactly(new double[] {0, 0, 10, 25, 40, 50}, within(0.3));
  }

  @Test
  void withoutAStallThereIsNoTail() throws IOException {
    assertThat(timesOf("stall rate=10000 count=10000 trip=200 stall=0").getMaxValue())
        .isBetween(100L, 1000L);
  }

  private Histogram timesOf(String arguments) throws IOException {
    Launch launch =
        Launch.withStatusLines(
            "tails", List.of("sh", "-c", "exec \"$0\" " + arguments, TAILS.toString()));
    Histogram times = new Histogram(3);
    fixture.runClean(trial -> times.add(trial.start(launch).awaitSuccess().latency("times")));
    return times;
  }
}
