package dev.shakedown.cli.hardware;

import dev.shakedown.harness.nvidia.mps.DriverLog;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The command of one step, in a folder of its own. Nothing here waits longer than it is told to.
 */
final class StepProcess {
  static final String OUTPUT = "stdout.txt";
  static final String ERRORS = "stderr.txt";

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(20);

  /**
   * After SIGTERM a run lets its MPS clients finish. SIGKILL would reach those clients too, so it
   * comes only long after the run's own deadlines, and the check does not wait for it.
   */
  private static final StopTimeouts PATIENCE =
      new StopTimeouts(
          StopTimeouts.DEFAULT.linger(),
          Duration.ZERO,
          Duration.ofMinutes(5),
          StopTimeouts.DEFAULT.afterKill());

  private final TrialProcesses processes;
  private final Child child;

  StepProcess(Supervisor supervisor, Path folder, List<String> command) throws IOException {
    Files.createDirectories(folder);
    processes = new TrialProcesses(supervisor, Deadlines.NONE, () -> false);
    child =
        processes.start(
            Launch.of("step", command)
                .under(List.of("bash", "-c", "exec \"$@\" >" + OUTPUT + " 2>" + ERRORS, "step"))
                .in(folder.toString())
                .variable(DriverLog.VARIABLE, folder.toString())
                .variable("SHAKEDOWN_CHARTS", "off")
                .with(PATIENCE));
  }

  /** Waits until the command has exited, for so long at most. Returns whether it has. */
  boolean exitsWithin(Duration time, Cancellation cancellation) {
    long end = System.nanoTime() + time.toNanos();
    while (exit().isEmpty() && !processes.isEmpty()) {
      if (System.nanoTime() >= end || cancellation.happensWithin(BETWEEN_LOOKS)) {
        return false;
      }
    }
    return true;
  }

  /** Sends SIGTERM to whatever is left, and waits so long for all of it to go. */
  boolean stopsWithin(Duration time) {
    long end = System.nanoTime() + time.toNanos();
    Cancellation never = new Cancellation();
    processes.stop();
    for (processes.advance(); !processes.isEmpty(); processes.advance()) {
      if (System.nanoTime() >= end || never.happensWithin(BETWEEN_LOOKS)) {
        return false;
      }
    }
    return true;
  }

  Optional<Exit> exit() {
    processes.advance();
    return child.exit();
  }
}
