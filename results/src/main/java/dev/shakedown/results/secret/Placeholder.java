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
  /** Matches a placeholder. Its one group is the name. */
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

  /** Removes the names, so that two commands that differ only in their secrets become equal. */
  public static String withoutNames(String text) {
    return PATTERN.matcher(text).replaceAll("<redacted>");
  }

  /** Puts the values back. A placeholder whose name has no value is left as it is. */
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
    int copiedTo = 0;
    Matcher found = PATTERN.matcher(word);
    while (found.find()) {
      quoted.append(quoteUnlessEmpty(word.substring(copiedTo, found.start())));
      quoted.append("\"$").append(found.group(1)).append('"');
      copiedTo = found.end();
    }
    return quoted + quoteUnlessEmpty(word.substring(copiedTo));
  }

  private static String quoteUnlessEmpty(String text) {
    return text.isEmpty() ? "" : Formats.shellWord(text);
  }
}
