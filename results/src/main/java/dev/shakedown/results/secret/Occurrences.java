package dev.shakedown.results.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds a known secret where no name stands beside it. */
final class Occurrences {
  /** A shorter value counts only as a whole word. */
  private static final int MIN_INSIDE_A_WORD_LENGTH = 8;

  private static final int MIN_PLAIN_LENGTH = 6;
  private static final int MIN_MIXED_LENGTH = 4;
  private static final int MIN_LINE_LENGTH = 16;

  private static final Pattern WORD_WITH_DIGIT =
      Pattern.compile("(?<![\\w-])(?=[\\w-]*?\\d)[\\w-]++");

  private Occurrences() {}

  /** Replacing every "test" or "1234" would garble a record, and give the value away too. */
  static boolean isDistinctive(String value) {
    boolean letters = value.chars().allMatch(Character::isLetter);
    if (letters || value.chars().allMatch(Character::isDigit)) {
      return value.length() >= MIN_PLAIN_LENGTH && !(letters && SecretNames.isStockWord(value));
    }
    return value.strip().length() >= MIN_MIXED_LENGTH;
  }

  /** With {@code alsoAltered}, it also finds the value quoted, encoded, masked or cut short. */
  static List<FoundSecret> of(String name, String value, String text, boolean alsoAltered) {
    List<FoundSecret> found = new ArrayList<>();
    if (!isDistinctive(value)) {
      return found;
    }
    Set<String> forms = new LinkedHashSet<>(List.of(value));
    forms.add(value.replace(",", "\\,"));
    if (alsoAltered) {
      forms.add(value.replace("'", "'\\''"));
      forms.add(value.replace("'\\''", "'"));
      forms.add(value.replace("\\", "\\\\").replace("\"", "\\\""));
      forms.add(URLEncoder.encode(value, UTF_8));
      forms.add(value.strip());
      value.lines().filter(line -> line.length() >= MIN_LINE_LENGTH).forEach(forms::add);
      // An early release masked the numbers in a signature, and kept the rest of a secret.
      String masked = WORD_WITH_DIGIT.matcher(value).replaceAll("N");
      if (masked.replaceAll("[\\WN]", "").length() >= MIN_MIXED_LENGTH) {
        forms.add(masked);
      }
      addCutOff(name, value, text, found);
    }
    for (String form : forms) {
      for (int at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + 1)) {
        boolean longEnough = form.length() >= MIN_INSIDE_A_WORD_LENGTH;
        if (longEnough || !(isInWord(text, at - 1) || isInWord(text, at + form.length()))) {
          found.add(new FoundSecret(name, form, at));
          at += form.length() - 1;
        }
      }
    }
    return found;
  }

  /** A long line is shortened with dots, and a long log loses its middle between two lines. */
  private static void addCutOff(String name, String value, String text, List<FoundSecret> found) {
    if (value.length() < MIN_LINE_LENGTH) {
      return;
    }
    String head = value.substring(0, MIN_INSIDE_A_WORD_LENGTH);
    for (int at = text.indexOf(head); at >= 0; at = text.indexOf(head, at + 1)) {
      int length = head.length();
      while (length < value.length() && text.regionMatches(at + length, value, length, 1)) {
        length++;
      }
      if (text.startsWith("...", at + length) || text.startsWith("\n", at + length)) {
        found.add(new FoundSecret(name, value.substring(0, length), at));
      }
    }
    String tail = value.substring(value.length() - MIN_INSIDE_A_WORD_LENGTH);
    for (int at = text.indexOf(tail); at >= 0; at = text.indexOf(tail, at + 1)) {
      int end = at + tail.length();
      int length = tail.length();
      while (length < value.length()
          && text.regionMatches(end - length - 1, value, value.length() - length - 1, 1)) {
        length++;
      }
      if (end == length || text.startsWith("\n", end - length - 1)) {
        found.add(new FoundSecret(name, value.substring(value.length() - length), end - length));
      }
    }
  }

  private static boolean isInWord(String text, int index) {
    return index >= 0 && index < text.length() && Character.isLetterOrDigit(text.charAt(index));
  }
}
