package dev.shakedown.cli.fleet.slurm;

import dev.shakedown.cli.options.OptionValues;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Durations;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects and checks the options that the user passes to sbatch. */
public final class SbatchOptions {
  /** Such a value needs no quotes in an #SBATCH line. */
  private static final String PLAIN_VALUE = "[\\w.,:=+*/@%&|()\\[\\]-]{1,1024}";

  private static final String SLURM_TIME = "(?i)(\\d+-)?\\d+(:\\d+){0,2}|unlimited|infinite";

  /** With any of these, a task would not be one job, alone on its nodes, that can be followed. */
  private static final List<String> RESERVED =
      List.of(
          "job-name",
          "nodelist",
          "nodefile",
          "nodes",
          "exclusive",
          "oversubscribe",
          "requeue",
          "output",
          "error",
          "array",
          "wait",
          "wrap",
          "test-only",
          "clusters");

  private final Map<String, String> options;

  public SbatchOptions(Map<String, String> earlier) {
    options = new LinkedHashMap<>(earlier);
  }

  /** Adds the value of one {@code --sbatch}, such as {@code qos=high} or {@code contiguous}. */
  public void addTyped(String typed) {
    String[] nameAndValue = typed.replaceFirst("^--", "").split("=", 2);
    String name = nameAndValue[0];
    if (!name.matches("[a-z][a-z-]+")) {
      throw OptionValues.refuse("--sbatch", typed, "is not a long option of sbatch, like qos=high");
    }
    // sbatch accepts any unambiguous start of an option's name.
    if (RESERVED.stream().anyMatch(reserved -> reserved.startsWith(name))) {
      throw new BadInputException(
          "--sbatch " + name + " cannot be given, since the fleet would lose track of its jobs");
    }
    if (nameAndValue.length == 1) {
      options.put(name, "");
    } else {
      setIfGiven(name, nameAndValue[1]);
    }
  }

  public void setIfGiven(String name, @Nullable String value) {
    if (value == null) {
      return;
    }
    if (!value.matches(PLAIN_VALUE)) {
      throw OptionValues.refuse(
          "--" + name,
          value,
          "is empty, or has a space or a character that Slurm's names cannot have");
    }
    options.put(name, value);
  }

  /** Returns the long options by name. A flag's value is empty. */
  public Map<String, String> toMap() {
    return options;
  }

  /** Converts a time such as {@code 90s} to whole minutes, and leaves Slurm's own formats alone. */
  public static String timeLimit(String text) {
    if (text.matches(SLURM_TIME)) {
      return text;
    }
    Duration roundedUp = Durations.parse(text, "1s", "365d").plusMinutes(1).minusNanos(1);
    return Long.toString(roundedUp.toMinutes());
  }
}
