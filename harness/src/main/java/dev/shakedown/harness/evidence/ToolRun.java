package dev.shakedown.harness.evidence;

import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * One run of a tool that looks at a process or at the host. It has a deadline, and cannot fail the
 * trial.
 */
public final class ToolRun {

  private final TrialProcesses processes;
  private final Child child;
  private final Duration deadline;

  /** What it printed, and why it did not succeed, if it did not. */
  public record Result(String output, @Nullable String trouble) {}

  public ToolRun(
      Supervisor supervisor, Cancellation cancellation, Duration deadline, String... command)
      throws IOException {
    this(supervisor, cancellation, deadline, Launch.of("probe", List.of(command)));
  }

  public ToolRun(Supervisor supervisor, Cancellation cancellation, Duration deadline, Launch launch)
      throws IOException {
    this.deadline = deadline;
    processes =
        new TrialProcesses(
            supervisor, new Deadlines(Deadlines.NEVER, deadline), cancellation::happened);
    // Left to themselves, the debuggers would ask a server for symbols.
    child =
        processes.start(
            launch
                .variable("DEBUGINFOD_URLS", "")
                .variable("LC_ALL", "C")
                .with(StopTimeouts.SHORT));
  }

  public Result await() {
    String trouble = null;
    try (processes) {
      try {
        child.awaitSuccess();
      } catch (CancellationException e) {
        trouble = "was interrupted";
      } catch (TrialEnded e) {
        trouble =
            switch (e.fault().outcome()) {
              case HUNG, SLOW -> "gave no answer in " + Formats.elapsed(deadline);
              case ERROR ->
                  e.fault().detail().contains("No such file")
                      ? "is not installed"
                      : "could not run: " + e.fault().detail();
              default -> "failed";
            };
      }
    }
    return new Result(child.output(), trouble);
  }
}
