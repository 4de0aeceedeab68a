package dev.shakedown.results.summary;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.stats.Statistic;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What a run's {@code calibrate} trials say about its other measurements. */
public final class Calibration {
  public static final String SCENARIO = "calibrate";

  /** How late a busy thread is for each tick of a fixed schedule. */
  public static final Latency JITTER = new Latency("jitter", "jitter");

  public static final List<Metric> PEAKS =
      List.of(
          peak("peak_fp32", "FP32 peak, 1 CPU"),
          peak("peak_fp64", "FP64 peak, 1 CPU"),
          peak("peak_fp32_all", "FP32, all CPUs"),
          peak("peak_fp64_all", "FP64, all CPUs"));

  /** An interrupt on a quiet host takes a few microseconds; another process's time slice, 1,000. */
  private static final double MAX_QUIET_JITTER_NS = 100_000;

  private Calibration() {}

  /** Returns a warning if this trial found the host too noisy. */
  static Optional<ResultWarning> noiseIn(TrialRecord trial) {
    SparseHistogram recorded = trial.latencies().get(JITTER.name());
    if (recorded == null) {
      return Optional.empty();
    }
    Histogram jitter = new Histogram(3);
    recorded.addTo(jitter);
    Double lateNs = Statistic.P99.of(jitter);
    if (lateNs == null || lateNs <= MAX_QUIET_JITTER_NS) {
      return Optional.empty();
    }
    String text =
        "found the host too noisy to trust high percentiles: a busy thread was delayed by over"
            + " 100 µs for 1% of the time";
    return Optional.of(new ResultWarning(ResultWarning.Kind.NOISY, 1, text));
  }

  /**
   * Returns the share of the multiply-add peak that a point of the CPU kernel reached. Returns null
   * for any other point, or if its instruction set was not calibrated.
   *
   * @param accumulators one for each of the plan's points, in their order
   */
  static @Nullable Double shareOfPeak(
      Point point, PointAccumulator accumulator, Plan plan, List<PointAccumulator> accumulators) {
    PointResult.MetricResult reached = accumulator.metrics().get("gflops");
    if (!point.scenario().equals("nbody.cpu") || reached == null) {
      return null;
    }
    String peakName = "peak_" + point.params().get("precision");
    for (int i = 0; i < accumulators.size(); i++) {
      Point other = plan.points().get(i);
      if (!other.scenario().equals(SCENARIO)
          || !Objects.equals(other.params().get("isa"), point.params().get("isa"))) {
        continue;
      }
      PointResult.MetricResult oneCpu = accumulators.get(i).metrics().get(peakName);
      PointResult.MetricResult allCpus = accumulators.get(i).metrics().get(peakName + "_all");
      if (oneCpu != null && allCpus != null) {
        // Threads that share a core, or outnumber the CPUs, do not raise the peak.
        int threads = Integer.parseInt(point.params().getOrDefault("threads", "1"));
        double threadPeak = oneCpu.estimate().value();
        double hostPeak = Math.max(threadPeak, allCpus.estimate().value());
        return reached.estimate().value() / Math.min(threads * threadPeak, hostPeak);
      }
    }
    return null;
  }

  private static Metric peak(String name, String title) {
    return Metric.higher(name, title, Metric.GFLOPS).uncharted();
  }
}
