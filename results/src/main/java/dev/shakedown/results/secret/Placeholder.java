package dev.shakedown.results.secret;

import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text that stands for a secret in a record, such as {@code <redacted:API_TOKEN>}. It names the
 * environment variable that supplies the value again.
 */
public final class Placeholder {
  /** Its one group is the name. */
  public static final Pattern PATTERN = Pattern.compile("<redacted:(\\w+)>");

  private Placeholder() {}

  public static String of(String name) {
    return "<redacted:" + name + ">";
  }

  public static boolean isIn(String text) {
    return text.contains("<redacted:");
  }

  public static List<String> namesIn(String text) {
    return PATTERN.matcher(text).results().map(found -> found.group(1)).toList();
  }

  /** Two commands that differ only in their secrets are equal in this form. */
  public static String withoutNames(String text) {
    return PATTERN.matcher(text).replaceAll("<redacted>");
  }

  /** Puts the values back. A placeholder whose name has no value stays. */
  public static String fill(String text, Map<String, String> values) {
    return PATTERN
        .matcher(text)
        .replaceAll(
            found -> Matcher.quoteReplacement(values.getOrDefault(found.group(1), found.group())));
  }

  /** Quotes an argument for a shell, which then takes each secret from its variable. */
  public static String shellWord(String word) {
    if (!isIn(word)) {
      return Formats.shellWord(word);
    }
    StringBuilder quoted = new StringBuilder();
    int done = 0;
    for (Matcher found = PATTERN.matcher(word); found.find(); done = found.end()) {
      quoted.append(quoteUnlessEmpty(word.substring(done, found.start())));
      quoted.append("\"$").append(found.group(1)).append('"');
    }
    return quoted + quoteUnlessEmpty(word.substring(done));
  }

  private static String quoteUnlessEmpty(String text) {
    return text.isEmpty() ? "" : Formats.shellWord(text);
  }
}
