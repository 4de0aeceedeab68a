package dev.shakedown.results.secret;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds secrets in a list of arguments, where a value ends with its word whatever it holds. */
final class ArgumentSearch {
  private static final Pattern ASSIGNMENT = Pattern.compile("([\\w.-]+)=(.*)", Pattern.DOTALL);
  private static final Pattern OPTION = Pattern.compile("--?[A-Za-z][\\w.-]*");
  private static final Pattern USER_OPTION = Pattern.compile("-[a-zA-Z]*[uU]|--(proxy-)?user");
  private static final Pattern SCRIPT_OPTION = Pattern.compile("-[a-z]*c|--wrap|--command");
  private static final Pattern MORE_OF_A_COMMAND =
      Pattern.compile("\\s(\\.{0,2}/|--?\\w|&&|\\||\\w+=)|;\\s|,\\w+=");
  private static final Pattern AXIS_VALUE = Pattern.compile("(?:\\\\,|[^,])++");
  private static final Pattern PASSWORD_OPTION = Pattern.compile(TextSearch.PASSWORD_OPTION);
  private static final Pattern WORD = Pattern.compile("\\S+");
  private static final Set<String> VARIABLE_OPTIONS = Set.of("--env", "--label");
  private static final Set<String> AXIS_OPTIONS = Set.of("-p", "--param", "--links");

  private final List<String> words;
  private final boolean runsCurl;

  private ArgumentSearch(List<String> words) {
    this.words = words;
    this.runsCurl = words.stream().anyMatch(word -> word.equals("curl") || word.endsWith("/curl"));
  }

  /** Returns the secrets of each word. */
  static List<List<FoundSecret>> secretsIn(List<String> words) {
    ArgumentSearch search = new ArgumentSearch(words);
    List<List<FoundSecret>> found = new ArrayList<>();
    Set<Integer> passwords =
        PASSWORD_OPTION
            .matcher(String.join(" ", words))
            .results()
            .map(MatchResult::end)
            .collect(Collectors.toSet());
    int wordStart = 0;
    for (int i = 0; i < words.size(); i++) {
      String word = words.get(i);
      // The password is a word of its own, or follows the option's letter.
      int start = word.matches("(?s)-[pP].+") && passwords.contains(wordStart + 2) ? 2 : 0;
      if (passwords.contains(wordStart + start)
          && SecretNames.couldBeSecret(word.substring(start))) {
        found.add(List.of(new FoundSecret("PASSWORD", word.substring(start), start)));
      } else {
        found.add(search.inWord(i == 0 ? "" : words.get(i - 1), word));
      }
      wordStart += word.length() + 1;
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

  /** Returns the secrets in one value of an axis, which may be a list of words, as env is. */
  static List<FoundSecret> secretsInAxisValue(String value) {
    List<FoundSecret> found = new ArrayList<>();
    String before = "";
    for (Matcher word = WORD.matcher(value); word.find(); before = word.group()) {
      found.addAll(moved(new ArgumentSearch(List.of()).inWord(before, word.group()), word.start()));
    }
    found.addAll(TextSearch.secretsIn(value));
    return found;
  }

  private List<FoundSecret> inWord(String before, String word) {
    if (OPTION.matcher(before).matches()
        && !word.startsWith("-")
        && SecretNames.holdsSecret(before, word)) {
      return List.of(new FoundSecret(before, word, 0));
    }
    if (runsCurl && USER_OPTION.matcher(before).matches()) {
      return passwordAfterUser(word);
    }
    if (runsCurl && word.startsWith("-u") && word.contains(":")) {
      return passwordAfterUser(word);
    }
    Matcher assignment = ASSIGNMENT.matcher(word);
    if (!assignment.matches() || SCRIPT_OPTION.matcher(before).matches()) {
      return TextSearch.secretsIn(word);
    }
    String name = assignment.group(1);
    String value = assignment.group(2);
    if (name.startsWith("-")) {
      return SecretNames.holdsSecret(name, value)
          ? List.of(new FoundSecret(name, value, assignment.start(2)))
          : moved(inWord(name, value), assignment.start(2));
    }
    if (AXIS_OPTIONS.contains(before)) {
      return moved(inAxis(name, value), assignment.start(2));
    }
    if (!VARIABLE_OPTIONS.contains(before) && MORE_OF_A_COMMAND.matcher(value).find()) {
      return TextSearch.secretsIn(word);
    }
    return moved(secretsInValue(name, value), assignment.start(2));
  }

  private List<FoundSecret> inAxis(String axis, String list) {
    List<FoundSecret> found = new ArrayList<>();
    String name = nameFilledBy(axis);
    for (Matcher value = AXIS_VALUE.matcher(list); value.find(); ) {
      if (SecretNames.holdsSecret(name, value.group())) {
        found.add(new FoundSecret(name, value.group(), value.start()));
      } else {
        found.addAll(moved(secretsInAxisValue(value.group()), value.start()));
      }
    }
    return found;
  }

  /** With {@code --env API_TOKEN={t}}, the values of the axis t are those of API_TOKEN. */
  private String nameFilledBy(String axis) {
    Matcher use =
        Pattern.compile("([\\w.-]+)[= ]\\{" + Pattern.quote(axis) + "}")
            .matcher(String.join(" ", words));
    while (use.find()) {
      if (SecretNames.isCandidate(use.group(1))) {
        return use.group(1);
      }
    }
    return axis;
  }

  private static List<FoundSecret> passwordAfterUser(String word) {
    int start = word.indexOf(':') + 1;
    if (start == 0 || !SecretNames.couldBeSecret(word.substring(start))) {
      return List.of();
    }
    return List.of(new FoundSecret("USER_PASSWORD", word.substring(start), start));
  }

  private static List<FoundSecret> moved(List<FoundSecret> found, int offset) {
    return found.stream().map(each -> each.movedBy(offset)).toList();
  }
}
