package dev.shakedown.bench;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import java.time.Duration;
import java.util.Optional;

/**
 * Builds the command and the deadlines for scenarios that run a timed loop of {@code
 * shakedown-gpu}.
 */
final class GpuLoop {
  static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("1s");

  /** Even a slow host fills, copies and checks this many bytes per second. */
  private static final double MIN_BYTES_PER_SECOND = 2e8;

  private GpuLoop() {}

  static Launch of(String task, Params params, Axis<?>... axes) {
    Launch program = Launch.withStatusLines(task, NativeFile.GPU).option("task", task);
    return params.passedTo(program, axes);
  }

  static Optional<ShellTrial> inShell(Launch loop) {
    return Optional.of(ShellTrial.of(ShellTrial.line(loop), NativeFile.GPU));
  }

  /** Returns deadlines for a loop that moves this many bytes between two heartbeats. */
  static Deadlines deadlines(Params params, long bytes) {
    Duration round = Duration.ofMillis((long) (1000 * (double) bytes / MIN_BYTES_PER_SECOND));
    return Deadlines.allowing(
        WorkEstimates.GPU_START_UP.plus(round), params.value(WINDOW).plus(round.multipliedBy(3)));
  }
}
