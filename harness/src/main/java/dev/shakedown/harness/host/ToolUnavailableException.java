package dev.shakedown.harness.host;

import static java.util.Objects.requireNonNull;

/** Says why a tool, such as an MPI, cannot be used on this host. It becomes a skip's reason. */
public final class ToolUnavailableException extends RuntimeException {
  public ToolUnavailableException(String reason) {
    super(reason);
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
