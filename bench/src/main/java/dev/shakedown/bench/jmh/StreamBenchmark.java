package dev.shakedown.bench.jmh;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.MessageLoop;
import dev.shakedown.results.model.Latency;

/** Sends a batch of messages back to back. The peer answers with the time at which each arrived. */
public class StreamBenchmark extends MessageBenchmark {
  /** This runs from when a message was due to be sent until the peer had all of it. */
  public static final Latency DELIVERY = new Latency("delivery", "delivery time");

  @Override
  Launch configurePeer(Launch launch, int batchSize) {
    return launch.option("window", batchSize);
  }

  @Override
  void exchange(MessageLoop messages, int batchSize) {
    messages.stream(batchSize);
  }

  @Override
  Latency latency() {
    return DELIVERY;
  }
}
