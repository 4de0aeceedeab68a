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

/** Times every call of a collective on every rank, since the slowest call sets a job's pace. */
@AutoService(Scenario.class)
public final class MpiCollective implements Scenario {

  private static final String BARRIER = "barrier";
  private static final String ALLTOALL = "alltoall";
  private static final Axis<String> OPERATION =
      Axis.choice("operation", "the collective", BARRIER, "bcast", "allreduce", ALLTOALL);
  private static final Axis<Integer> BYTES = MpiAxes.BYTES.byDefault(8, "64KiB");
  private static final Latency CALL = new Latency("call", "call");

  /** For each of a rank's two buffers. */
  private static final long MAX_BYTES = 1L << 30;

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
                params ->
                    Optional.of("each rank would need buffers of over 1GiB")
                        .filter(why -> bytesOfRank(params) > MAX_BYTES))
            .metrics(MpiAxes.TCP_SHARE)
            .latencies(CALL);
    return MpiAxes.complete(
        MpiAxes.withRanks(spec, 2).axes(MpiAxes.WINDOW),
        params -> params.value(MpiAxes.RANKS),
        params -> 4.0 * bytesOfRank(params));
  }

  @Override
  public void run(Trial trial) {
    MpiJob.run(trial, trial.value(MpiAxes.RANKS), task(trial.params())).record(CALL);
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

  private static long bytesOfRank(Params params) {
    return (long) params.valueOr(BYTES, 0)
        * (params.value(OPERATION).equals(ALLTOALL) ? params.value(MpiAxes.RANKS) : 1);
  }
}
