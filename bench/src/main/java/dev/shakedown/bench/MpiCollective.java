package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import java.util.Optional;

/**
 * Measures the latency of MPI collectives. It times every call on every rank, because the slowest
 * call sets the pace of the whole job.
 */
@AutoService(Scenario.class)
public final class MpiCollective implements Scenario {
  private static final String BARRIER = "barrier";
  private static final String ALLTOALL = "alltoall";

  private static final Axis<String> OPERATION =
      Axis.choice("operation", "which collective to call", BARRIER, "bcast", "allreduce", ALLTOALL);
  private static final Axis<Integer> BYTES =
      MpiAxes.BYTES.describedAs("the size of the message for one rank").byDefault(8, "64KiB");

  private static final Latency CALL = new Latency("call", "call time");

  /** Each rank has two buffers, and neither may be larger than this. */
  private static final long MAX_BUFFER_BYTES = 1L << 30;

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
                "mpi.collective",
                "Times every call of an MPI collective on every rank, and checks its result.")
            .benchmark()
            .axes(OPERATION)
            .axisWhen(
                BYTES,
                "with operations other than barrier",
                params -> !params.value(OPERATION).equals(BARRIER))
            .invalidWhen(
                params -> bufferBytes(params) > MAX_BUFFER_BYTES,
                "each rank would need buffers of over 1GiB; lower bytes or ranks")
            .metrics(MpiAxes.TCP_SHARE)
            .latencies(CALL);
    MpiAxes.withRanks(spec, 2).axes(MpiAxes.WINDOW);
    return MpiAxes.complete(
        spec, params -> params.value(MpiAxes.RANKS), params -> 4.0 * bufferBytes(params));
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, trial.value(MpiAxes.RANKS), task(trial.params()));
    job.record(CALL);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(MpiAxes.RANKS), task(params));
  }

  private static Launch task(Params params) {
    return params
        .passedTo(MpiJob.task("collective"), OPERATION, MpiAxes.WINDOW)
        .option("bytes", params.valueOr(BYTES, 0));
  }

  private static long bufferBytes(Params params) {
    long bytes = params.valueOr(BYTES, 0);
    return params.value(OPERATION).equals(ALLTOALL) ? bytes * params.value(MpiAxes.RANKS) : bytes;
  }
}
