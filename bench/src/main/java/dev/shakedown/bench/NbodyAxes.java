package dev.shakedown.bench;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.results.model.Metric;

/** The precision parameter and the GFLOP/s metric that the n-body scenarios share. */
final class NbodyAxes {
  static final Axis<String> PRECISION =
      Axis.choice("precision", "the floating-point format", "fp32", "fp64");
  static final Metric GFLOPS = Metric.higher("gflops", "compute rate", Metric.GFLOPS).uncharted();

  private NbodyAxes() {}

  static boolean isFp64(Params params) {
    return params.value(PRECISION).equals("fp64");
  }

  /** Counts as cuda-samples does: 20 flops per interaction in FP32, and 30 in FP64. */
  static double gflops(Params params, double interactionsPerSecond) {
    return interactionsPerSecond * (isFp64(params) ? 30 : 20) / 1e9;
  }
}
