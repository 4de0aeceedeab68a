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

/** What the scenarios that run {@code shakedown-gpu} share. */
final class GpuLoop {
  static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("1s");

  /** Bytes a second that any host fills, copies and checks. */
  private static final double SLOW_COPY = 2e8;

  private GpuLoop() {}

  static Launch of(String task, Params params, Axis<?>... axes) {
    return params.passedTo(Launch.withStatusLines(task, NativeFile.GPU).option("task", task), axes);
  }

  static Optional<ShellTrial> inShell(Launch loop) {
    return Optional.of(ShellTrial.of(ShellTrial.line(loop), NativeFile.GPU));
  }

  /** For a loop that moves so many bytes between heartbeats. */
  static Deadlines deadlines(Params params, long bytes) {
    Duration round = Duration.ofMillis((long) (1000 * (double) bytes / SLOW_COPY));
    return Deadlines.allowing(
        WorkEstimates.GPU_START_UP.plus(round), params.value(WINDOW).plus(round.multipliedBy(3)));
  }
}
