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

/** The axes and the trial that the message scenarios share. */
final class MessageAxes {
  static final Axis<String> TRANSPORT =
      Axis.choice(
          "transport", "shared memory, a Unix socket, or TCP on loopback", "shm", "unix", "tcp");
  static final Axis<Integer> BYTES =
      Axis.bytes("bytes", "the size of a message", 8, 64 << 20).byDefault(8, "4KiB", "64KiB");
  static final Axis<Integer> PAIRS =
      Axis.count("pairs", "senders that run at once, each with its own peer process", 1, 256)
          .byDefault(1);
  static final Axis<Integer> RATE =
      Axis.count(
              "rate",
              "messages a second for each pair, timed from when each was due; 0 is unpaced",
              0,
              100_000_000)
          .byDefault(0);
  static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("500ms");

  /** Bytes a second that any transport manages. */
  private static final double SLOW_TRANSPORT = 5e7;

  private MessageAxes() {}

  static Spec spec(String name, String purpose) {
    return Spec.named(name, purpose)
        .benchmark()
        .axes(TRANSPORT, BYTES, PAIRS, RATE, WINDOW)

        // A pair is a peer, its keeper and warden, and the threads and pipes that serve those.
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(PAIRS), 7, 6))
        .deadlines(MessageAxes::deadlines);
  }

  static Child exchange(Trial trial, Class<? extends MessageBenchmark> benchmark) {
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
    return Optional.of(
        ShellTrial.of(
            ShellTrial.together(params.value(PAIRS), pair), NativeFile.SOLO, NativeFile.PEER));
  }

  private static Deadlines deadlines(Params params) {
    double batchBytes = Math.max(MessageBenchmark.BATCH_BYTES, params.value(BYTES));
    double seconds =
        2 * batchBytes * Cpu.oversubscription(2 * params.value(PAIRS)) / SLOW_TRANSPORT
            + (params.value(RATE) == 0 ? 0 : 1.0 / params.value(RATE));
    return JmhTrial.deadlines(Duration.ofMillis((long) (1000 * seconds)), params.value(WINDOW));
  }
}
