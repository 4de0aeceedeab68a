package dev.shakedown.results.secret;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Finds secrets in a list of arguments. Unlike in a text, a value there is known to end with its
 * argument, whatever characters it has.
 */
final class ArgumentSearch {
  /** Matches "API_TOKEN=abc" or "--password=abc". */
  private static final Pattern ASSIGNMENT = Pattern.compile("([\\w.-]+)=(.*)", Pattern.DOTALL);

  private static final Pattern OPTION = Pattern.compile("--?[A-Za-z][\\w.-]*");

  /** Matches the options after which curl takes "user:password", such as "-su" or "--user". */
  private static final Pattern CURL_USER_OPTION = Pattern.compile("-[a-zA-Z]*[uU]|--(proxy-)?user");

  /** Matches the options that a whole script follows, such as "-c" of sh or "--wrap" of sbatch. */
  private static final Pattern SCRIPT_OPTION = Pattern.compile("-[a-z]*c|--wrap|--command");

  /** Finds a sign that more than a value follows an equals sign, as in "A_TOKEN=abc ./job". */
  private static final Pattern REST_OF_COMMAND =
      Pattern.compile("\\s(\\.{0,2}/|--?\\w|&&|\\||\\w+=)|;\\s|,\\w+=");

  /** Finds each value in a parameter's list "a,b\,c", where a backslash escapes a comma. */
  private static final Pattern AXIS_VALUE = Pattern.compile("(?:\\\\,|[^,])++");

  private static final Pattern PASSWORD_OPTION = Pattern.compile(TextSearch.PASSWORD_OPTION);
  private static final Pattern WORD = Pattern.compile("\\S+");
  private static final Set<String> VARIABLE_OPTIONS = Set.of("--env", "--label");
  private static final Set<String> AXIS_OPTIONS = Set.of("-p", "--param", "--links");

  private final String commandLine;
  private final boolean runsCurl;

  private ArgumentSearch(List<String> arguments) {
    this.commandLine = String.join(" ", arguments);
    this.runsCurl =
        arguments.stream().anyMatch(word -> word.equals("curl") || word.endsWith("/curl"));
  }

  /** Returns a list of secrets for each argument. */
  static List<List<FoundSecret>> secretsIn(List<String> arguments) {
    ArgumentSearch search = new ArgumentSearch(arguments);
    Set<Integer> passwordStarts =
        PASSWORD_OPTION
            .matcher(search.commandLine)
            .results()
            .map(MatchResult::end)
            .collect(Collectors.toSet());
    List<List<FoundSecret>> found = new ArrayList<>();
    String previous = "";
    int position = 0;
    for (String argument : arguments) {
      // A password is an argument of its own, or is attached to its option, as in "-psecret".
      boolean isAttached = argument.matches("(?s)-[pP].+") && passwordStarts.contains(position + 2);
      int start = isAttached ? 2 : 0;
      String value = argument.substring(start);
      if (passwordStarts.contains(position + start) && SecretNames.couldBeSecret(value)) {
        found.add(List.of(new FoundSecret("PASSWORD", value, start)));
      } else {
        found.add(search.inArgument(previous, argument));
      }
      previous = argument;
      position += argument.length() + 1;
    }
    return found;
  }

  /** Returns the secrets in the value of a variable or a label. */
  static List<FoundSecret> secretsInValue(String name, String value) {
    if (SecretNames.holdsSecret(name, value)) {
      return List.of(new FoundSecret(name, value, 0));
    }
    return TextSearch.secretsIn(value);
  }

  /**
   * Returns the secrets in one value of a parameter. It may be a list of words, as that of env is.
   */
  static List<FoundSecret> secretsInAxisValue(String value) {
    ArgumentSearch search = new ArgumentSearch(List.of());
    List<FoundSecret> found = new ArrayList<>();
    String previous = "";
    Matcher word = WORD.matcher(value);
    while (word.find()) {
      found.addAll(movedBy(word.start(), search.inArgument(previous, word.group())));
      previous = word.group();
    }
    found.addAll(TextSearch.secretsIn(value));
    return found;
  }

  private List<FoundSecret> inArgument(String previous, String argument) {
    boolean isOptionValue = OPTION.matcher(previous).matches() && !argument.startsWith("-");
    if (isOptionValue && SecretNames.holdsSecret(previous, argument)) {
      return List.of(new FoundSecret(previous, argument, 0));
    }
    if (runsCurl
        && (CURL_USER_OPTION.matcher(previous).matches()
            || (argument.startsWith("-u") && argument.contains(":")))) {
      return passwordAfterUser(argument);
    }
    Matcher assignment = ASSIGNMENT.matcher(argument);
    if (!assignment.matches() || SCRIPT_OPTION.matcher(previous).matches()) {
      return TextSearch.secretsIn(argument);
    }
    String name = assignment.group(1);
    String value = assignment.group(2);
    int valueStart = assignment.start(2);
    if (name.startsWith("-")) {
      return SecretNames.holdsSecret(name, value)
          ? List.of(new FoundSecret(name, value, valueStart))
          : movedBy(valueStart, inArgument(name, value));
    }
    if (AXIS_OPTIONS.contains(previous)) {
      return movedBy(valueStart, inAxisValues(name, value));
    }
    if (!VARIABLE_OPTIONS.contains(previous) && REST_OF_COMMAND.matcher(value).find()) {
      return TextSearch.secretsIn(argument);
    }
    return movedBy(valueStart, secretsInValue(name, value));
  }

  private List<FoundSecret> inAxisValues(String axis, String values) {
    List<FoundSecret> found = new ArrayList<>();
    String name = secretNameFilledBy(axis);
    Matcher value = AXIS_VALUE.matcher(values);
    while (value.find()) {
      if (SecretNames.holdsSecret(name, value.group())) {
        found.add(new FoundSecret(name, value.group(), value.start()));
      } else {
        found.addAll(movedBy(value.start(), secretsInAxisValue(value.group())));
      }
    }
    return found;
  }

  /**
   * Given {@code --env API_TOKEN={t}}, returns API_TOKEN for the parameter t. Otherwise it returns
   * t.
   */
  private String secretNameFilledBy(String axis) {
    Matcher use =
        Pattern.compile("([\\w.-]+)[= ]\\{" + Pattern.quote(axis) + "}").matcher(commandLine);
    while (use.find()) {
      if (SecretNames.mayHoldSecret(use.group(1))) {
        return use.group(1);
      }
    }
    return axis;
  }

  private static List<FoundSecret> passwordAfterUser(String argument) {
    int start = argument.indexOf(':') + 1;
    if (start == 0 || !SecretNames.couldBeSecret(argument.substring(start))) {
      return List.of();
    }
    return List.of(new FoundSecret("USER_PASSWORD", argument.substring(start), start));
  }

  private static List<FoundSecret> movedBy(int offset, List<FoundSecret> found) {
    return found.stream().map(secret -> secret.movedBy(offset)).toList();
  }
}
