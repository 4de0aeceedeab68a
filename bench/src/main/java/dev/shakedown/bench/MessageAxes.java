package dev.shakedown.bench;

import dev.shakedown.bench.fork.JmhTrial;
import dev.shakedown.bench.jmh.MessageBenchmark;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import java.time.Duration;
import java.util.Optional;

/**
 * The parameters, the trial and the reproducer that {@code msg.pingpong} and {@code msg.stream}
 * share.
 */
final class MessageAxes {
  static final Axis<String> TRANSPORT =
      Axis.choice(
          "transport",
          "how messages travel: shared memory, a Unix socket, or TCP on loopback",
          "shm",
          "unix",
          "tcp");
  static final Axis<Integer> BYTES =
      Axis.bytes("bytes", "the size of each message", 8, 64 << 20).byDefault(8, "4KiB", "64KiB");
  static final Axis<Integer> PAIRS =
      Axis.count("pairs", "how many pairs of sender and receiver run at once", 1, 256).byDefault(1);
  static final Axis<Integer> RATE =
      Axis.count(
              "rate",
              "messages per second for each pair, with latency counted from when each was due; 0"
                  + " sends at full speed",
              0,
              100_000_000)
          .byDefault(0);
  static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("500ms");

  /** Even a slow transport moves this many bytes per second. */
  private static final double MIN_BYTES_PER_SECOND = 5e7;

  private MessageAxes() {}

  static Spec spec(String name, String purpose) {
    return Spec.named(name, purpose)
        .benchmark()
        .axes(TRANSPORT, BYTES, PAIRS, RATE, WINDOW)
        // A pair takes 7 processes or threads and 6 descriptors, counting its peer's supervision.
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(PAIRS), 7, 6))
        .deadlines(MessageAxes::deadlines);
  }

  /** Runs the benchmark with one thread for each pair, and returns its finished fork. */
  static Child runBenchmark(Trial trial, Class<? extends MessageBenchmark> benchmark) {
    return JmhTrial.of(trial, benchmark)
        .passing(TRANSPORT, BYTES, RATE)
        .onThreads(trial.value(PAIRS))
        .runFor(trial.value(WINDOW));
  }

  static Optional<ShellTrial> inShell(Params params, String task) {
    Launch solo =
        Launch.withStatusLines("solo", NativeFile.SOLO)
            .option("task", task)
            .option("peer", NativeFile.PEER.path());
    String pair = ShellTrial.line(params.passedTo(solo, TRANSPORT, BYTES, RATE, WINDOW));
    String script = ShellTrial.inParallel(params.value(PAIRS), pair);
    return Optional.of(ShellTrial.of(script, NativeFile.SOLO, NativeFile.PEER));
  }

  private static Deadlines deadlines(Params params) {
    double batchBytes = Math.max(MessageBenchmark.BATCH_BYTES, params.value(BYTES));
    double oversubscription = Cpu.oversubscription(2 * params.value(PAIRS));
    double transferSeconds = 2 * batchBytes * oversubscription / MIN_BYTES_PER_SECOND;
    double pacingSeconds = params.value(RATE) == 0 ? 0 : 1.0 / params.value(RATE);
    Duration batch = Duration.ofMillis((long) (1000 * (transferSeconds + pacingSeconds)));
    return JmhTrial.deadlines(batch, params.value(WINDOW));
  }
}
