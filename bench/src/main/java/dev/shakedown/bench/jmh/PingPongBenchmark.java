package dev.shakedown.bench.jmh;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.MessageLoop;
import dev.shakedown.results.model.Latency;

/** Sends one message at a time, and waits for its echo before it sends the next. */
public class PingPongBenchmark extends MessageBenchmark {
  /** This is half a round trip, as OSU and sockperf report it. */
  public static final Latency ONE_WAY = new Latency("one_way", "one-way latency");

  @Override
  Launch configurePeer(Launch launch, int batchSize) {
    return launch;
  }

  @Override
  void exchange(MessageLoop messages, int batchSize) {
    messages.pingPong(batchSize);
  }

  @Override
  Latency latency() {
    return ONE_WAY;
  }
}
