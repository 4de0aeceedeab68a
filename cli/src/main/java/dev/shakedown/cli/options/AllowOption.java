package dev.shakedown.cli.options;

import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.text.BadInputException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** {@code --allow}, which every command takes that judges GPUs. */
public final class AllowOption {
  @Option(
      names = "--allow",
      order = 10,
      split = ",",
      paramLabel = "KIND",
      description =
          "Do not fail on this kind of GPU finding, such as narrow-link. The report still shows"
              + " it.")
  public List<String> typed = new ArrayList<>();

  /** Their names, sorted. Throws {@link BadInputException} for one that cannot be allowed. */
  public List<String> kinds() {
    try {
      return typed.stream()
          .map(FindingKind::toAllow)
          .map(String::valueOf)
          .distinct()
          .sorted()
          .toList();
    } catch (BadInputException e) {
      throw e.at("--allow");
    }
  }
}
