package dev.shakedown.stress;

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
import dev.shakedown.results.model.Metric;
import java.time.Duration;
import java.util.Optional;

/**
 * The traffic after which MPI_Waitany has hung or crashed, hours into a job and on one transport
 * only, with every byte checked.
 */
@AutoService(Scenario.class)
public final class MpiWaitany implements Scenario {

  private static final Axis<Integer> LARGEST =
      Axis.bytes("bytes", "the size of the largest message", 1, 256 << 20).byDefault("8MiB");
  private static final Axis<Duration> WINDOW =
      Axis.duration("window", "how long each trial goes on", "20ms", "30d").byDefault("3s");
  private static final Metric MESSAGES =
      Metric.higher("messages", "messages checked", Metric.COUNT).uncharted();
  private static final Latency ROUND = new Latency("round", "round");

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.withRanks(
                MpiAxes.spec(
                    "mpi.waitany",
                    "Soaks MPI in seeded nonblocking traffic of every shape and size, and checks"
                        + " every byte."),
                4)
            .axes(LARGEST, WINDOW)
            .metrics(MESSAGES, MpiAxes.TCP_SHARE)
            .latencies(ROUND)
            .countsHangs()
            .trials(3);
    return MpiAxes.complete(
        spec, params -> params.value(MpiAxes.RANKS), params -> params.value(LARGEST));
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, trial.value(MpiAxes.RANKS), task(trial.params()));
    trial.record(MESSAGES, (double) job.rankStates().messages());
    job.record(ROUND);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(MpiAxes.RANKS), task(params));
  }

  private static Launch task(Params params) {
    return params.passedTo(MpiJob.task("waitany"), LARGEST, WINDOW);
  }
}
