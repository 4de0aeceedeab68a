package dev.shakedown.bench.jmh;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.MessageLoop;
import dev.shakedown.results.model.Latency;

/** Each message waits for the echo of the one before. */
public class PingPongBenchmark extends MessageBenchmark {
  /** Half a round trip, as OSU and sockperf report it. */
  public static final Latency ONE_WAY = new Latency("one_way", "one-way time");

  @Override
  Launch peer(Launch launch, int batchSize) {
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
