package dev.shakedown.bench;

import com.google.auto.service.AutoService;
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
 * Measures point-to-point MPI latency as osu_latency does, but records every round trip and checks
 * every byte.
 */
@AutoService(Scenario.class)
public final class MpiPingPong implements Scenario {
  private static final Latency ONE_WAY = new Latency("one_way", "one-way latency");

  @Override
  public Spec spec() {
    return MpiPairAxes.spec(
            "mpi.pingpong",
            "Measures the one-way latency (half a round trip) of messages between MPI ranks, and"
                + " checks every byte.",
            8,
            "4KiB",
            "64KiB")
        .metrics(MpiAxes.TCP_SHARE)
        .latencies(ONE_WAY);
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, MpiPairAxes.ranks(trial.params()), task(trial.params()));
    job.record(ONE_WAY);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, MpiPairAxes.ranks(params), task(params));
  }

  private static Launch task(Params params) {
    return MpiPairAxes.task("pingpong", params);
  }
}
