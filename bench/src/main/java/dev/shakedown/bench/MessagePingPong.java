package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.jmh.PingPongBenchmark;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.process.Child;
import dev.shakedown.results.model.Metric;
import java.util.Optional;

/**
 * Measures the latency of messages between two processes on one host. It records every message,
 * because an average hides the stalls.
 */
@AutoService(Scenario.class)
public final class MessagePingPong implements Scenario {
  private static final Metric ROUND_TRIPS =
      Metric.higher("round_trips_per_second", "round trips", Metric.PER_SECOND).uncharted();

  @Override
  public Spec spec() {
    return MessageAxes.spec(
            "msg.pingpong",
            "Measures the one-way latency (half a round trip) of messages between processes on one"
                + " host, and checks every byte.")
        .metrics(ROUND_TRIPS)
        .latencies(PingPongBenchmark.ONE_WAY);
  }

  @Override
  public void run(Trial trial) {
    Child fork = MessageAxes.runBenchmark(trial, PingPongBenchmark.class);
    trial.record(ROUND_TRIPS, fork.value("messages"));
    trial.recordFrom(fork, PingPongBenchmark.ONE_WAY);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MessageAxes.inShell(params, "pingpong");
  }
}
