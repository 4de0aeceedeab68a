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

/** As osu_bw and osu_mbw_mr, but each message has its own buffer, and every byte is checked. */
@AutoService(Scenario.class)
public final class MpiStream implements Scenario {

  private static final Metric BYTES =
      Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND);
  private static final Metric MESSAGES =
      Metric.higher("messages_per_second", "messages", Metric.PER_SECOND);
  private static final Latency DELIVERY = new Latency("delivery", "delivery");

  @Override
  public Spec spec() {
    return MpiPairAxes.spec(
            "mpi.stream",
            "Streams bursts of messages between pairs of MPI ranks, for bandwidth and message"
                + " rate.",
            8,
            "64KiB",
            "1MiB")
        .metrics(BYTES, MESSAGES, MpiAxes.TCP_SHARE)
        .latencies(DELIVERY);
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, MpiPairAxes.ranks(trial.params()), task(trial.params()));
    trial.record(MESSAGES, job.valueOfRankZero("rate"));
    trial.record(BYTES, job.valueOfRankZero("rate") * trial.value(MpiAxes.BYTES));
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
