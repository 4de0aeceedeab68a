package dev.shakedown.results.digest;

import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.Verdict;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes digests in memory, so that a simulation can judge thousands. */
public final class Digests {
  public static final PointKey POINT = new PointKey("demo", Map.of());

  private Digests() {}

  public static Measure measure(int number) {
    return new Measure(
        MetricKey.of("m" + number), Metric.PER_SECOND, Metric.Better.HIGHER, Measure.Role.PRIMARY);
  }

  /** Each array is the trials of one metric, of which more is better. */
  public static RunDigest run(String node, int night, double[]... metrics) {
    return run(node, night, Map.of(), Rate.of(0, metrics[0].length), metrics);
  }

  public static RunDigest run(
      String node, int night, Map<String, String> facts, Rate hangs, double[]... metrics) {
    Map<Measure, Double> values = new LinkedHashMap<>();
    Map<Measure, TrialValues> spreads = new HashMap<>();
    for (int i = 0; i < metrics.length; i++) {
      TrialValues spread = new TrialValues();
      Arrays.stream(metrics[i]).forEach(spread::add);
      values.put(measure(i), spread.plain.mean());
      spreads.put(measure(i), spread);
    }
    List<FailureGroup> signatures =
        hangs.events() == 0
            ? List.of()
            : List.of(
                new FailureGroup(
                    Outcome.HUNG,
                    "probe in cuCtxCreate",
                    hangs.events(),
                    null,
                    1,
                    "",
                    List.of(),
                    null,
                    "",
                    null,
                    null,
                    Fault.of(Outcome.HUNG, Cause.NO_PROGRESS).fields()));
    PointDigest point =
        new PointDigest(
            values,
            spreads,
            Map.of(),
            metrics.length == 0,
            Map.of(Limit.FAILURE_RATE, hangs, Limit.HANG_RATE, hangs),
            signatures,
            signatures.isEmpty() ? Verdict.PASS : Verdict.FAIL,
            signatures.isEmpty() ? List.of() : List.of("it hung"),
            List.of(),
            List.of(),
            true,
            List.of());
    return new RunDigest(
        Path.of(node + "-" + night),
        node,
        Instant.parse("2027-01-01T02:00:00Z").plus(Duration.ofDays(night)),
        true,
        false,
        false,
        "nightly",
        facts,
        List.of(),
        Findings.NONE,
        Map.of(),
        Map.of(POINT, point),
        null);
  }

  public static RunSet runSet(RunDigest... runs) {
    return runSet(Stream.of(runs));
  }

  public static RunSet runSet(Stream<RunDigest> runs) {
    return new RunSet(runs.toList(), List.of());
  }

  /** So many metrics of so many trials, each normal about its mean with this relative noise. */
  public static double[][] noisy(
      Random random, int metrics, int trials, IntToDoubleFunction mean, double noise) {
    return IntStream.range(0, metrics)
        .mapToObj(
            metric ->
                DoubleStream.generate(
                        () -> mean.applyAsDouble(metric) * Math.exp(noise * random.nextGaussian()))
                    .limit(trials)
                    .toArray())
        .toArray(double[][]::new);
  }
}
