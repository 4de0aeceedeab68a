package dev.shakedown.cli.options;

import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.text.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import picocli.CommandLine.Option;

/** The option {@code --allow}, for every command that judges GPUs. */
public final class AllowOption {
  @Option(
      names = "--allow",
      order = 10,
      split = ",",
      paramLabel = "KIND",
      description =
          "Do not fail on this kind of GPU finding, such as narrow-link. The report still shows"
              + " it.")
  private List<String> typed = new ArrayList<>();

  /** Returns the kinds in order. Throws {@link BadInputException} if one cannot be allowed. */
  public List<String> kinds() {
    Set<String> kinds = new TreeSet<>();
    for (String text : typed) {
      kinds.add(OptionValues.parse("--allow", text, FindingKind::parseAllowable).toString());
    }
    return List.copyOf(kinds);
  }
}
