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
 * Soaks MPI in varied nonblocking traffic, and checks every byte. Such traffic has made MPI_Waitany
 * hang or segfault hours into a job, on one transport only and only across nodes.
 */
@AutoService(Scenario.class)
public final class MpiWaitany implements Scenario {
  private static final Axis<Integer> MAX_BYTES =
      Axis.bytes("bytes", "the size of the largest message", 1, 256 << 20).byDefault("8MiB");
  private static final Axis<Duration> WINDOW =
      Axis.duration("window", "how long each trial keeps sending", "20ms", "30d").byDefault("3s");

  private static final Metric MESSAGES =
      Metric.higher("messages", "messages checked", Metric.COUNT).uncharted();
  private static final Latency ROUND = new Latency("round", "round time");

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
            "mpi.waitany",
            "Soaks MPI in random nonblocking traffic and checks every byte, to catch hangs, crashes"
                + " and corruption in calls such as MPI_Waitany.");
    MpiAxes.withRanks(spec, 4)
        .axes(MAX_BYTES, WINDOW)
        .metrics(MESSAGES, MpiAxes.TCP_SHARE)
        .latencies(ROUND)
        .countsHangs()
        .trials(3);
    return MpiAxes.complete(
        spec, params -> params.value(MpiAxes.RANKS), params -> params.value(MAX_BYTES));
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
    return params.passedTo(MpiJob.task("waitany"), MAX_BYTES, WINDOW);
  }
}
