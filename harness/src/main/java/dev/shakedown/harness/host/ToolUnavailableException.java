package dev.shakedown.harness.host;

import dev.shakedown.results.text.BadInputException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Why a tool, such as an MPI, cannot be used here. It becomes the reason for a skip. */
public final class ToolUnavailableException extends RuntimeException {
  public ToolUnavailableException(String reason) {
    super(reason);
  }

  /** Looks again for each tool whose name the pattern finds among a run's inventory items. */
  public static void lookFor(Set<String> items, Pattern naming, Consumer<String> finder) {
    try {
      items.stream()
          .map(naming::matcher)
          .filter(Matcher::matches)
          .forEach(item -> finder.accept(item.group(1)));
    } catch (ToolUnavailableException e) {
      throw new BadInputException("the run cannot go on: " + e.getMessage(), e);
    }
  }
}
