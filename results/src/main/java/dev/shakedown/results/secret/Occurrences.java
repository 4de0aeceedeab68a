package dev.shakedown.results.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** Finds the places where a known secret appears in a text, even with no name beside it. */
final class Occurrences {
  /** A secret that is shorter than this counts only as a whole word. */
  private static final int MIN_LENGTH_INSIDE_A_WORD = 8;

  private static final int MIN_LETTERS_OR_DIGITS_LENGTH = 6;
  private static final int MIN_MIXED_LENGTH = 4;

  /** A part of a secret is searched for only if the secret, or its line, is at least this long. */
  private static final int MIN_LENGTH_FOR_PARTS = 16;

  /** Finds "tree-0123" in "plum/tree-0123". */
  private static final Pattern WORD_WITH_DIGIT =
      Pattern.compile("(?<![\\w-])(?=[\\w-]*?\\d)[\\w-]++");

  private Occurrences() {}

  /**
   * Returns whether a secret may be replaced wherever it appears. Replacing every "test" or "1234"
   * would garble a record, and would also give the secret away.
   */
  static boolean isDistinctive(String value) {
    if (value.chars().allMatch(Character::isLetter)) {
      return value.length() >= MIN_LETTERS_OR_DIGITS_LENGTH && !SecretNames.isSecretWord(value);
    }
    if (value.chars().allMatch(Character::isDigit)) {
      return value.length() >= MIN_LETTERS_OR_DIGITS_LENGTH;
    }
    return value.strip().length() >= MIN_MIXED_LENGTH;
  }

  /** With {@code alsoAltered}, this also finds the value quoted, encoded, masked or cut short. */
  static List<FoundSecret> of(String name, String value, String text, boolean alsoAltered) {
    List<FoundSecret> found = new ArrayList<>();
    if (!isDistinctive(value)) {
      return found;
    }
    Set<String> forms = new LinkedHashSet<>(List.of(value, value.replace(",", "\\,")));
    if (alsoAltered) {
      forms.addAll(alteredFormsOf(value));
    }
    if (alsoAltered && value.length() >= MIN_LENGTH_FOR_PARTS) {
      addStartsOf(name, value, text, found);
      addEndsOf(name, value, text, found);
    }
    for (String form : forms) {
      int at = text.indexOf(form);
      while (at >= 0) {
        int end = at + form.length();
        boolean isWholeWord = !isLetterOrDigit(text, at - 1) && !isLetterOrDigit(text, end);
        boolean counts = isWholeWord || form.length() >= MIN_LENGTH_INSIDE_A_WORD;
        if (counts) {
          found.add(new FoundSecret(name, form, at));
        }
        at = text.indexOf(form, counts ? end : at + 1);
      }
    }
    return found;
  }

  private static List<String> alteredFormsOf(String value) {
    List<String> forms = new ArrayList<>();
    forms.add(value.replace("'", "'\\''")); // A shell quotes it so.
    forms.add(value.replace("'\\''", "'"));
    forms.add(value.replace("\\", "\\\\").replace("\"", "\\\"")); // JSON quotes it so.
    forms.add(URLEncoder.encode(value, UTF_8));
    forms.add(value.strip());
    value.lines().filter(line -> line.length() >= MIN_LENGTH_FOR_PARTS).forEach(forms::add);
    // A stored signature may have the words with digits masked, and the rest of a secret in clear.
    String masked = WORD_WITH_DIGIT.matcher(value).replaceAll("N");
    if (masked.replaceAll("[\\WN]", "").length() >= MIN_MIXED_LENGTH) {
      forms.add(masked);
    }
    return forms;
  }

  /** Finds the start of a value before the "..." of a shortened line, or before a line's end. */
  private static void addStartsOf(String name, String value, String text, List<FoundSecret> found) {
    String head = value.substring(0, MIN_LENGTH_INSIDE_A_WORD);
    for (int at = text.indexOf(head); at >= 0; at = text.indexOf(head, at + 1)) {
      int length = head.length();
      while (length < value.length() && text.regionMatches(at + length, value, length, 1)) {
        length++;
      }
      if (text.startsWith("...", at + length) || text.startsWith("\n", at + length)) {
        found.add(new FoundSecret(name, value.substring(0, length), at));
      }
    }
  }

  /** Finds the end of a value at the start of a line, where a long log resumes after its gap. */
  private static void addEndsOf(String name, String value, String text, List<FoundSecret> found) {
    String tail = value.substring(value.length() - MIN_LENGTH_INSIDE_A_WORD);
    for (int at = text.indexOf(tail); at >= 0; at = text.indexOf(tail, at + 1)) {
      int start = at;
      int startInValue = value.length() - tail.length();
      while (startInValue > 0 && text.regionMatches(start - 1, value, startInValue - 1, 1)) {
        start--;
        startInValue--;
      }
      if (start == 0 || text.charAt(start - 1) == '\n') {
        found.add(new FoundSecret(name, value.substring(startInValue), start));
      }
    }
  }

  private static boolean isLetterOrDigit(String text, int index) {
    return index >= 0 && index < text.length() && Character.isLetterOrDigit(text.charAt(index));
  }
}
