package dev.shakedown.results.summary;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.stats.Statistic;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What a run's {@code calibrate} trials say about its other figures. */
public final class Calibration {
  public static final String SCENARIO = "calibrate";

  /** How late a busy thread is for each tick of a fixed schedule. */
  public static final Latency JITTER = new Latency("jitter", "jitter");

  public static final List<Metric> PEAKS =
      List.of(
          peak("peak_fp32", "FP32 peak"),
          peak("peak_fp64", "FP64 peak"),
          peak("peak_fp32_all", "FP32, all CPUs"),
          peak("peak_fp64_all", "FP64, all CPUs"));

  /** A quiet host's interrupts take a few microseconds, and another's time slice a thousand. */
  private static final double NOISY_NANOS = 100_000;

  private Calibration() {}

  /** Empty unless this trial found the host too noisy. */
  static Optional<ResultWarning> noiseIn(TrialRecord trial) {
    Histogram jitter = new Histogram(3);
    Optional.ofNullable(trial.latencies().get(JITTER.name()))
        .ifPresent(buckets -> buckets.addTo(jitter));
    return Optional.ofNullable(Statistic.P99.of(jitter))
        .filter(late -> late > NOISY_NANOS)
        .map(
            late ->
                new ResultWarning(
                    ResultWarning.Kind.NOISY,
                    1,
                    "found the host too noisy to trust a tail: a busy thread was over 100 µs late"
                        + " for 1% of the time"));
  }

  /**
   * The share of the multiply-add peak that a point of the CPU kernel reached; null for any other,
   * or if its instruction set was not calibrated.
   */
  static @Nullable Double shareOfPeak(
      Point point, PointAccumulator accumulator, Plan plan, List<PointAccumulator> tallies) {
    PointResult.MetricResult reached = accumulator.metrics().get("gflops");
    if (!point.scenario().equals("nbody.cpu") || reached == null) {
      return null;
    }
    String peak = "peak_" + point.params().get("precision");
    for (int i = 0; i < tallies.size(); i++) {
      Point other = plan.points().get(i);
      if (other.scenario().equals(SCENARIO)
          && Objects.equals(other.params().get("isa"), point.params().get("isa"))) {
        PointResult.MetricResult one = tallies.get(i).metrics().get(peak);
        PointResult.MetricResult all = tallies.get(i).metrics().get(peak + "_all");
        if (one != null && all != null) {
          // Threads that share a core, or outnumber the CPUs, add no peak of their own.
          int threads = Integer.parseInt(point.params().getOrDefault("threads", "1"));
          double alone = one.estimate().value();
          return reached.estimate().value()
              / Math.min(threads * alone, Math.max(alone, all.estimate().value()));
        }
      }
    }
    return null;
  }

  private static Metric peak(String name, String title) {
    return Metric.higher(name, title, Metric.GFLOPS).uncharted();
  }
}
