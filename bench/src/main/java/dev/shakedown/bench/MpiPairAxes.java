package dev.shakedown.bench;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.mpi.MpiLaunchConfig;
import dev.shakedown.harness.process.Launch;
import java.util.Optional;

/** The axes that the benchmarks between pairs of MPI ranks share. */
final class MpiPairAxes {
  static final Axis<Integer> PAIRS =
      Axis.count(
              "pairs", "pairs of ranks that run at once; by default enough for every host", 1, 8192)
          .byDefault(1);

  private static final String HOST = "host";
  private static final String DEVICE = "device";
  private static final Axis<String> BUFFER =
      Axis.choice(
              "buffer",
              "where messages lie: on the host, or on a GPU and staged through the host or handed"
                  + " to MPI",
              HOST,
              "staged",
              DEVICE)
          .byDefault(HOST);

  /** Each rank's messages of one batch take this much, or else six times the size of one. */
  private static final long BATCH_BYTES = 64 << 20;

  private MpiPairAxes() {}

  static Spec spec(String name, String purpose, Object... usualBytes) {
    Spec spec =
        MpiAxes.spec(name, purpose)
            .requirements("MPI; a GPU unless buffer=host; CUDA-aware MPI for buffer=device")
            .benchmark()
            .axes(MpiAxes.BYTES.byDefault(usualBytes), PAIRS, BUFFER, MpiAxes.WINDOW)
            .defaultBy(
                PAIRS,
                "1, or enough to give every host a rank",
                params -> Math.max(1, (new MpiLaunchConfig(params).hosts().size() + 1) / 2))
            .needs(
                params ->
                    params.value(BUFFER).equals(DEVICE)
                        ? MpiAxes.lackOfCuda(params)
                        : Optional.empty())
            .onGpu(MpiPairAxes::gpuUse);
    return MpiAxes.complete(
        spec,
        MpiPairAxes::ranks,
        params ->
            params.value(MpiAxes.BYTES) * 6.0
                + (params.value(BUFFER).equals(HOST) ? 0 : 4 * BATCH_BYTES));
  }

  static int ranks(Params params) {
    return 2 * params.value(PAIRS);
  }

  static Launch task(String name, Params params) {
    return params.passedTo(MpiJob.task(name), MpiAxes.BYTES, BUFFER, MpiAxes.WINDOW);
  }

  /** On other hosts, the ranks take the GPUs that they find there. */
  private static GpuUse gpuUse(Params params) {
    return params.value(BUFFER).equals(HOST) || !new MpiLaunchConfig(params).isLocal()
        ? GpuUse.NONE
        : GpuUse.of(
            ranks(params), ranks(params) * Math.max(BATCH_BYTES, 6L * params.value(MpiAxes.BYTES)));
  }
}
