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

/**
 * Finds the secrets that a record has placeholders for, so that no trial runs with a placeholder.
 */
public final class RecordedSecrets {
  public static final String ADVICE_TO_START = "put the values in the command";
  public static final String ADVICE_TO_RESUME =
      "repeat the whole command with --resume in place of --out";

  private RecordedSecrets() {}

  /** Returns the plan with its real secrets, or throws as {@link #require} does. */
  static Plan fill(Plan plan, SecretValues known, String advice) {
    SecretFields<Plan> fields = SecretFields.of(plan, Plan.class);
    return fields.fill(require(fields.placeholders(), known, advice));
  }

  /** Fills in the secrets that are known. The result may be compared, but must not be run. */
  static Plan fillKnown(Plan plan, SecretValues known) {
    SecretFields<Plan> fields = SecretFields.of(plan, Plan.class);
    return fields.fill(known.valuesOf(fields.placeholders()));
  }

  /** Returns what a repeated command has in the places where the record has placeholders. */
  public static <T extends Record> Map<String, String> valuesInRepeat(
      T record, T repetition, Class<T> type) {
    List<String> recorded = SecretFields.of(record, type).texts();
    List<String> repeated = SecretFields.of(repetition, type).texts();
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < Math.min(recorded.size(), repeated.size()); i++) {
      List<String> names = Placeholder.namesIn(recorded.get(i));
      if (names.isEmpty() || Placeholder.isIn(repeated.get(i))) {
        continue;
      }
      String regex =
          Stream.of(Placeholder.PATTERN.split(recorded.get(i), -1))
              .map(Pattern::quote)
              .collect(Collectors.joining("(.+?)"));
      Matcher match = Pattern.compile(regex, Pattern.DOTALL).matcher(repeated.get(i));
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
   * @param known the values from the command line or the record, which win over the environment's
   * @param advice what else the user can do, as the end of a sentence
   */
  public static Map<String, String> require(
      Collection<String> names, SecretValues known, String advice) {
    Map<String, String> values = known.valuesOf(names);
    List<String> missing = names.stream().filter(name -> !values.containsKey(name)).toList();
    if (!missing.isEmpty()) {
      String placeholders = missing.stream().map(Placeholder::of).collect(Collectors.joining(", "));
      String assignments =
          missing.stream().map(name -> name + "=VALUE").collect(Collectors.joining(" "));
      throw new BadInputException(
          "secrets are not recorded, and the trials need %s; type: export %s and try again, or %s"
              .formatted(placeholders, assignments, advice));
    }
    ProcessSecrets.learn(secrets -> secrets.withNamed(values));
    return values;
  }
}
