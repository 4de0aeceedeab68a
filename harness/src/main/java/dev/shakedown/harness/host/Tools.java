package dev.shakedown.harness.host;

import dev.shakedown.harness.evidence.ErrorLine;
import dev.shakedown.harness.evidence.ToolRun;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Finds and runs the programs that are installed on a host, outside any trial. */
public final class Tools {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final Host host;
  private final Map<List<String>, ToolRun.Result> resultsByCommand = new ConcurrentHashMap<>();

  Tools(Host host) {
    this.host = host;
  }

  /** Returns the path of a program on the PATH. Relative folders are not searched. */
  public Optional<String> find(String program) {
    for (String folder : host.variable("PATH", "").split(":", -1)) {
      String path = new File(folder, program).getPath();
      if (folder.startsWith("/") && isProgram(path)) {
        return Optional.of(path);
      }
    }
    return Optional.empty();
  }

  public static boolean isProgram(String path) {
    File file = new File(path);
    return file.isFile() && file.canExecute();
  }

  /** Returns what the command prints, whether or not it succeeds. It runs only the first time. */
  public String outputOf(String... command) {
    return outputOf(Launch.of("tool", List.of(command)));
  }

  public String outputOf(Launch launch) {
    return runOnce(launch).output();
  }

  /**
   * Returns what a command prints that must succeed. It runs only the first time.
   *
   * @param whatFailed the start of the message of the {@link ToolUnavailableException} if it fails
   */
  public String require(Launch launch, String whatFailed) {
    ToolRun.Result result = runOnce(launch);
    if (result.trouble() == null) {
      return result.output();
    }
    Optional<String> line =
        ErrorLine.findError(result.output()).or(() -> ErrorLine.last(result.output()));
    if (line.isEmpty()) {
      throw new ToolUnavailableException(whatFailed + ": it " + result.trouble());
    }
    String message = line.get().replaceFirst("^@shakedown fault \\S+ ", "");
    throw new ToolUnavailableException(whatFailed + ": " + ErrorLine.shortened(message));
  }

  /** Runs the command now, even if it has run before. */
  public ToolRun.Result run(Launch launch, Duration timeout) {
    try (Supervisor supervisor = host.openSupervisor()) {
      return new ToolRun(supervisor, new Cancellation(host.clock()), timeout, launch).await();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ToolRun.Result runOnce(Launch launch) {
    return resultsByCommand.computeIfAbsent(launch.command(), command -> run(launch, TIMEOUT));
  }
}
