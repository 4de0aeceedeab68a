package dev.shakedown.harness.process;

import dev.shakedown.results.text.Formats;

/** What one child was, how it ended and what it printed, for the evidence of a failed trial. */
public record ProcessOutput(String role, String text) {
  static ProcessOutput of(ChildState child) {
    String command = Formats.shellLine(child.launch.command());
    String ending =
        child.exit == null
            ? "none yet"
            : child.exit + (child.wasSignalled() ? ", after a signal from Shakedown" : "");
    return new ProcessOutput(
        child.launch.role(),
        "command: "
            + command
            + "\npid: "
            + child.pid
            + "\nend: "
            + ending
            + "\n\n"
            + child.outputBeforeFreeze()
            + (child.outputAfterFreeze().isEmpty()
                ? ""
                : "\n[after the fault was found:]\n" + child.outputAfterFreeze()));
  }
}
