package dev.shakedown.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.text.Display;

/** What one child was, how it ended and what it printed, for the evidence of a failed trial. */
public record Transcript(String role, String text) {
  static Transcript of(ChildState child) {
    String command = child.launch.command().stream().map(Display::shellWord).collect(joining(" "));
    String ending =
        child.exit == null
            ? "unknown"
            : child.exit + (child.wasSignalled() ? ", after a signal from Shakedown" : "");
    return new Transcript(
        child.launch.role(),
        "command: "
            + command
            + "\npid: "
            + child.pid
            + "\nend: "
            + ending
            + "\n\n"
            + child.output.toString(UTF_8));
  }
}
