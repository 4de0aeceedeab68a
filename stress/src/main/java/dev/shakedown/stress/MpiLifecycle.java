package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.mpi.RankState;
import dev.shakedown.results.model.Latency;
import java.util.Optional;

/**
 * Runs one short MPI job in each trial, to catch the hang or crash in MPI_Init or MPI_Finalize that
 * happens once in a thousand launches.
 */
@AutoService(Scenario.class)
public final class MpiLifecycle implements Scenario {
  private static final Latency JOB = new Latency("job", "job time");
  private static final Latency INIT = new Latency("init", "MPI_Init");
  private static final Latency FINALIZE = new Latency("finalize", "MPI_Finalize");

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
            "mpi.lifecycle",
            "Launches many short MPI jobs to catch rare hangs and crashes in MPI_Init and"
                + " MPI_Finalize, and counts failures by phase.");
    MpiAxes.withRanks(spec, 2, 4)
        .metrics(MpiAxes.TCP_SHARE)
        .latencies(JOB, INIT, FINALIZE)
        .countsHangs()
        .trials(100);
    return MpiAxes.complete(spec, params -> params.value(MpiAxes.RANKS), params -> 0);
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, trial.value(MpiAxes.RANKS), MpiJob.task("lifecycle"));
    trial.record(JOB, job.launcher().elapsed());
    for (RankState rank : job.rankStates().all()) {
      trial.record(INIT, rank.init());
      trial.record(FINALIZE, rank.finalization());
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(MpiAxes.RANKS), MpiJob.task("lifecycle"));
  }
}
