package dev.shakedown.harness.nvidia.mps;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.shakedown.harness.host.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Keeps the raw answers of the driver and of MPS in a folder, if the user names one. The native
 * programs and {@code shakedown-mps} write their own calls there.
 */
public final class DriverLog {
  public static final String VARIABLE = "SHAKEDOWN_DRIVER_LOG";

  private final String folder;

  DriverLog(Host host) {
    this.folder = host.variable(VARIABLE, "");
  }

  boolean isKept() {
    return !folder.isEmpty();
  }

  /** Appends the logs of one daemon and its server to those of earlier ones. */
  void keepMpsLogs(Path logFolder) {
    if (!isKept()) {
      return;
    }
    for (String name : List.of("daemon.txt", "control.log", "server.log")) {
      String text = MpsLog.read(logFolder.resolve(name), 0);
      try {
        Files.writeString(Path.of(folder, "mps-" + name), text, CREATE, APPEND);
      } catch (IOException e) {
        return; // A log that cannot be kept must not change the trial's outcome.
      }
    }
  }
}
