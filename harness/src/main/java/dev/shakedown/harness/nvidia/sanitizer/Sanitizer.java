package dev.shakedown.harness.nvidia.sanitizer;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.results.text.BadInputException;
import java.io.File;
import java.util.Optional;

/** One installation of compute-sanitizer, which has been seen to start a program. */
public record Sanitizer(String path, String version) {
  static final String PROGRAM = "compute-sanitizer";
  static final String DEFAULT = "default";

  public static final Axis<String> AXIS =
      Axis.text(
              "sanitizer",
              "which compute-sanitizer to use; default is the one on the PATH",
              "default, or the path of the program or of its toolkit",
              Sanitizer::canonical)
          .byDefault(DEFAULT);

  /** Returns the one that the point names, or throws {@link ToolUnavailableException}. */
  static Sanitizer of(Params params) {
    return SanitizerFinder.of(params.host()).find(params.value(AXIS));
  }

  static Optional<String> skipReason(Params params) {
    try {
      of(params);
      return Optional.empty();
    } catch (ToolUnavailableException e) {
      return Optional.of(e.reason());
    }
  }

  private static String canonical(String text) {
    if (text.isBlank()) {
      throw new BadInputException("the value is empty; give a path, or 'default'");
    }
    if (text.strip().equalsIgnoreCase(DEFAULT)) {
      return DEFAULT;
    }
    return new File(text.strip()).toPath().toAbsolutePath().normalize().toString();
  }
}
