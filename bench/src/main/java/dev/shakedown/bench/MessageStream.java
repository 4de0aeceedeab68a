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

/**
 * Measures the throughput of messages that are sent back to back between two processes on one host,
 * and how long each takes to arrive.
 */
@AutoService(Scenario.class)
public final class MessageStream implements Scenario {
  private static final Metric MESSAGE_RATE =
      Metric.higher("messages_per_second", "message rate", Metric.PER_SECOND);
  private static final Metric BANDWIDTH =
      Metric.higher("bytes_per_second", "bandwidth", Metric.BYTES_PER_SECOND);

  @Override
  public Spec spec() {
    return MessageAxes.spec(
            "msg.stream",
            "Measures bandwidth and message rate between processes on one host, with up to 64"
                + " messages in flight, and checks every byte.")
        .metrics(BANDWIDTH, MESSAGE_RATE)
        .latencies(StreamBenchmark.DELIVERY);
  }

  @Override
  public void run(Trial trial) {
    Child fork = MessageAxes.runBenchmark(trial, StreamBenchmark.class);
    double messagesPerSecond = fork.value("messages");
    trial.record(MESSAGE_RATE, messagesPerSecond);
    trial.record(BANDWIDTH, messagesPerSecond * trial.value(MessageAxes.BYTES));
    trial.recordFrom(fork, StreamBenchmark.DELIVERY);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MessageAxes.inShell(params, "stream");
  }
}
