package dev.shakedown.cli.run;

import dev.shakedown.results.model.Plan;
import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.secret.SecretFields;
import dev.shakedown.results.secret.SecretValues;
import dev.shakedown.results.text.BadInputException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the values of a record's placeholders again, so that no trial runs with a placeholder. */
public final class RecordedSecrets {
  public static final String TYPE_THEM = "put the values in the command";
  public static final String REPEAT_THE_COMMAND =
      "repeat the whole command with --resume for --out";

  private RecordedSecrets() {}

  /** Returns the plan with its real secrets, or throws as {@link #require} does. */
  public static Plan filled(Plan plan, SecretValues known, String remedy) {
    SecretFields<Plan> fields = SecretFields.of(plan, Plan.class);
    return fields.fill(require(fields.placeholders(), known, remedy));
  }

  /** Such a plan may be compared, but not run. */
  public static Plan filledAsFarAsKnown(Plan plan, SecretValues known) {
    SecretFields<Plan> fields = SecretFields.of(plan, Plan.class);
    return fields.fill(known.valuesOf(fields.placeholders()));
  }

  /** Returns what a repeated command has in the places where the record has placeholders. */
  public static <T extends Record> Map<String, String> typedAgain(
      T record, T repetition, Class<T> type) {
    List<String> recorded = SecretFields.of(record, type).texts();
    List<String> repeated = SecretFields.of(repetition, type).texts();
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < Math.min(recorded.size(), repeated.size()); i++) {
      List<String> names = Placeholder.namesIn(recorded.get(i));
      if (names.isEmpty() || Placeholder.isIn(repeated.get(i))) {
        continue;
      }
      String shape =
          Stream.of(Placeholder.PATTERN.split(recorded.get(i), -1))
              .map(Pattern::quote)
              .collect(Collectors.joining("(.+?)"));
      Matcher match = Pattern.compile(shape, Pattern.DOTALL).matcher(repeated.get(i));
      if (match.matches()) {
        for (int group = 1; group <= names.size(); group++) {
          values.putIfAbsent(names.get(group - 1), match.group(group));
        }
      }
    }
    return values;
  }

  /**
   * Returns a value for each name, which this process keeps out of its records from now on. Throws
   * {@link BadInputException} if one is missing.
   *
   * @param known the values that the command line or the record gives, before the environment's
   * @param remedy what else the user can do, as the end of a sentence
   */
  public static Map<String, String> require(
      Collection<String> names, SecretValues known, String remedy) {
    Map<String, String> values = known.valuesOf(names);
    List<String> missing = names.stream().filter(name -> !values.containsKey(name)).toList();
    if (!missing.isEmpty()) {
      throw new BadInputException(
          "secrets are not recorded, and the trials need "
              + String.join(", ", missing.stream().map(Placeholder::of).toList())
              + "; type: export "
              + String.join(" ", missing.stream().map(name -> name + "=VALUE").toList())
              + " and try again, or "
              + remedy);
    }
    ProcessSecrets.learn(secrets -> secrets.withNamed(values));
    return values;
  }
}
