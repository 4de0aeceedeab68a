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
import dev.shakedown.results.model.Metric;
import java.util.Optional;

/**
 * Measures MPI bandwidth and message rate as osu_bw and osu_mbw_mr do, but gives each message its
 * own buffer and checks every byte.
 */
@AutoService(Scenario.class)
public final class MpiStream implements Scenario {
  private static final Metric BANDWIDTH =
      Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND);
  private static final Metric MESSAGE_RATE =
      Metric.higher("messages_per_second", "message rate", Metric.PER_SECOND);
  private static final Latency DELIVERY = new Latency("delivery", "delivery time");

  @Override
  public Spec spec() {
    return MpiPairAxes.spec(
            "mpi.stream",
            "Measures the bandwidth and message rate of bursts between pairs of MPI ranks, and"
                + " checks every byte.",
            8,
            "64KiB",
            "1MiB")
        .metrics(BANDWIDTH, MESSAGE_RATE, MpiAxes.TCP_SHARE)
        .latencies(DELIVERY);
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, MpiPairAxes.ranks(trial.params()), task(trial.params()));
    double messagesPerSecond = job.valueOfRankZero("rate");
    trial.record(MESSAGE_RATE, messagesPerSecond);
    trial.record(BANDWIDTH, messagesPerSecond * trial.value(MpiAxes.BYTES));
    job.record(DELIVERY);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, MpiPairAxes.ranks(params), task(params));
  }

  private static Launch task(Params params) {
    return MpiPairAxes.task("stream", params);
  }
}
