package dev.shakedown.harness.process;

import dev.shakedown.results.text.Formats;

/** One child's command, how it ended and what it printed, for the evidence of a failed trial. */
public record ProcessOutput(String role, String text) {
  static ProcessOutput of(ChildState child) {
    String text =
        "command: %s\npid: %d\nend: %s\n\n%s"
            .formatted(
                Formats.shellLine(child.launch.command()),
                child.pid,
                endingOf(child),
                child.output.beforeFreeze());
    String later = child.output.afterFreeze();
    if (!later.isEmpty()) {
      text += "\n[after the fault was found:]\n" + later;
    }
    return new ProcessOutput(child.launch.role(), text);
  }

  private static String endingOf(ChildState child) {
    if (child.exit == null) {
      return "none yet";
    }
    return child.exit + (child.wasSignalled() ? ", after a signal from Shakedown" : "");
  }
}
