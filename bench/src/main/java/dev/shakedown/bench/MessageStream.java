package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.jmh.StreamBenchmark;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.process.Child;
import dev.shakedown.results.model.Metric;
import java.util.Optional;

/** The throughput of messages that do not wait for each other, and how long each is under way. */
@AutoService(Scenario.class)
public final class MessageStream implements Scenario {
  private static final Metric MESSAGES =
      Metric.higher("messages_per_second", "messages", Metric.PER_SECOND);
  private static final Metric BANDWIDTH =
      Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND);

  @Override
  public Spec spec() {
    return MessageAxes.spec(
            "msg.stream",
            "Streams checked messages between processes, with up to 64 under way at once.")
        .metrics(BANDWIDTH, MESSAGES)
        .latencies(StreamBenchmark.DELIVERY);
  }

  @Override
  public void run(Trial trial) {
    Child fork = MessageAxes.exchange(trial, StreamBenchmark.class);
    trial.record(MESSAGES, fork.value("messages"));
    trial.record(BANDWIDTH, fork.value("messages") * trial.value(MessageAxes.BYTES));
    trial.record(StreamBenchmark.DELIVERY, fork.latency(StreamBenchmark.DELIVERY.name()));
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MessageAxes.inShell(params, "stream");
  }
}
