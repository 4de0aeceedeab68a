package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * An MPS daemon that Shakedown owns. The script {@code shakedown-mps serve} starts it and ends it.
 */
final class PrivateDaemon implements AutoCloseable {
  /**
   * The stall is longer than any one command may take, so that a fault names the command that hung.
   */
  private static final Deadlines DEADLINES = new Deadlines(Duration.ofSeconds(30), Deadlines.NEVER);

  /** A server may take this long to release the GPU after "quit". */
  private static final Duration LINGER = Duration.ofSeconds(10);

  private final TrialProcesses processes;
  private final Child script;

  /** If the JVM dies, the daemon stays for as long as its clients may need to finish. */
  PrivateDaemon(Supervisor supervisor, Map<String, String> variables, Duration clientStopTime)
      throws IOException {
    processes = new TrialProcesses(supervisor, DEADLINES, () -> false);
    StopTimeouts stopTimeouts =
        new StopTimeouts(
            LINGER,
            clientStopTime.plus(DEADLINES.stall()),
            StopTimeouts.DEFAULT.grace(),
            StopTimeouts.DEFAULT.afterKill());
    script =
        processes.start(
            Launch.withStatusLines(
                    "MPS daemon",
                    List.of(
                        NativeFile.MPS.path().toString(),
                        "serve",
                        Long.toString(clientStopTime.toSeconds())))
                .variables(variables)
                .with(stopTimeouts));
  }

  /** Waits until the daemon answers, and returns its pipe folder. */
  String pipeFolder() {
    return script.awaitIdle().text("pipe");
  }

  Path logFolder() {
    return processes.folder();
  }

  void killServer() {
    script.writeLine("kill");
    if (!script.awaitIdle().values().containsKey("killed")) {
      throw new TrialEnded(Outcome.ERROR, "found no MPS server of Shakedown's own to kill");
    }
  }

  ProcessTreeSnapshot inspect(ProcessInspector inspector) {
    return inspector.inspect(processes.freeze(), processes.folder());
  }

  /**
   * Ends the daemon, whose clients must have gone. Throws {@link TrialEnded} if it crashed, or does
   * not end.
   */
  void quit() {
    script.writeLine("quit");
    script.awaitSuccess();
  }

  /** Returns how the daemon has failed so far, if it has. It never waits. */
  Optional<Fault> fault() {
    processes.advance();
    return Optional.ofNullable(processes.fault());
  }

  boolean hasSurvivors() {
    return processes.hasSurvivors();
  }

  @Override
  public void close() {
    processes.close();
  }
}
