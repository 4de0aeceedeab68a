package dev.shakedown.cli.hardware;

import dev.shakedown.harness.nvidia.mps.DriverLog;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Clock;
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

/** Runs one step's command in a folder of its own. Every wait has a time limit. */
final class StepProcess {
  static final String OUTPUT = "stdout.txt";
  private static final String ERRORS = "stderr.txt";

  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  /**
   * After SIGTERM a run lets its MPS clients finish. SIGKILL would reach those clients too, so it
   * comes only long after the run's own deadlines, and the check does not wait for it.
   */
  private static final StopTimeouts STOP_TIMEOUTS =
      new StopTimeouts(
          StopTimeouts.DEFAULT.orphanWait(),
          Duration.ZERO,
          Duration.ofMinutes(5),
          StopTimeouts.DEFAULT.afterKill());

  private final Clock clock;
  private final TrialProcesses processes;
  private final Child child;

  StepProcess(Supervisor supervisor, Path folder, List<String> command) throws IOException {
    Files.createDirectories(folder);
    clock = supervisor.clock();
    processes = new TrialProcesses(supervisor, Deadlines.NONE, () -> false);
    child =
        processes.start(
            Launch.of("step", command)
                .under(List.of("bash", "-c", "exec \"$@\" >" + OUTPUT + " 2>" + ERRORS, "step"))
                .in(folder.toString())
                .variable(DriverLog.VARIABLE, folder.toString())
                .variable("SHAKEDOWN_CHARTS", "off")
                .with(STOP_TIMEOUTS));
  }

  /** Waits until the command has exited, or the time is up. Returns whether it has exited. */
  boolean exitsWithin(Duration time, Cancellation cancellation) {
    long deadlineNs = clock.nanoTime() + time.toNanos();
    while (exit().isEmpty() && !processes.isEmpty()) {
      if (clock.nanoTime() >= deadlineNs || cancellation.awaitRequest(POLL_INTERVAL)) {
        return false;
      }
    }
    return true;
  }

  /** Sends SIGTERM to whatever is left, and returns whether all of it ends in this time. */
  boolean stopsWithin(Duration time) {
    long deadlineNs = clock.nanoTime() + time.toNanos();

    processes.stop();
    processes.advance();
    while (!processes.isEmpty()) {
      if (clock.nanoTime() >= deadlineNs) {
        return false;
      }
      clock.sleep(POLL_INTERVAL);
      processes.advance();
    }
    return true;
  }

  Optional<Exit> exit() {
    processes.advance();
    return child.exit();
  }
}
