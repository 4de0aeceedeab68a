package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.results.secret.Placeholder;
import dev.shakedown.results.secret.SecretValues;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Replaces host names, user names, home paths, addresses and secrets. It learns them from all the
 * text first, so that a name which gives itself away in one file is caught in every other. Each
 * gets a stand-in that is a plain shell word, and the same one everywhere.
 */
final class Redactor {
  /** What is taken out, and what stands in its place. */
  enum Kind {
    SECRET("secret-looking value", "REDACTED"),
    HOME("home path", "/HOME"),
    EMAIL("email address", "EMAIL"),
    ADDRESS("network address", "ADDRESS"),
    HOST("host name", "HOST"),
    USER("user name", "USER");

    final String noun;
    final String stem;

    Kind(String noun, String stem) {
      this.noun = noun;
      this.stem = stem;
    }
  }

  /** One private word, and where it was replaced. */
  record Item(Kind kind, String original, String standIn, SortedMap<String, Integer> places) {}

  /** Shorter ones are mostly flags and counts, and replacing them would garble everything. */
  static final int MIN_SECRET_LENGTH = 4;

  private static final int MIN_INSIDE_A_WORD_LENGTH = 8;
  private static final Pattern NUMBERED_NAME =
      Pattern.compile(
          "(?<![\\w-])([A-Za-z][\\w-]{0,62}?[A-Za-z-])\\d++(?:\\.[a-z][\\w-]*+)*+(?!\\w)");
  private static final Set<String> PUBLIC =
      Set.of("localhost", "unknown", "true", "false", "none", "null", "/", "?");

  private final Map<String, Item> items = new LinkedHashMap<>();
  private final Set<String> nodePrefixes = new TreeSet<>();
  private final Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
  private final WordTrie words = new WordTrie();

  void learn(Kind kind, String word) {
    boolean trivial =
        word.isBlank()
            || surroundsPlaceholder(word)
            || PUBLIC.contains(word.toLowerCase(Locale.ROOT))
            || (kind == Kind.SECRET && word.length() < MIN_SECRET_LENGTH);
    if (trivial || items.containsKey(word)) {
      return;
    }
    int number = counts.merge(kind, 1, Integer::sum);
    items.put(word, new Item(kind, word, kind.stem + number, new TreeMap<>()));
    words.add(word);
    if (kind == Kind.SECRET && !word.contains("'\\''")) {
      learn(kind, word.replace("'", "'\\''")); // as it stands in a quoted command
    }
    if (kind == Kind.HOST) {
      learnRelatives(word);
    }
  }

  void learn(SecretValues secrets) {
    secrets.distinctive().forEach(secret -> learn(Kind.SECRET, secret));
  }

  /** Reads what a program printed, or a command line. */
  void study(String text) {
    study(text, RedactionPatterns.IN_OUTPUT);
  }

  void studySource(String text) {
    study(text, RedactionPatterns.IN_SOURCE);
  }

  private void study(String text, List<RedactionPatterns.Rule> clues) {
    Placeholder.PATTERN.matcher(text).results().forEach(found -> learn(Kind.SECRET, found.group()));
    learn(SecretValues.NONE.withThoseInTexts(List.of(text)));
    for (RedactionPatterns.Rule rule : clues) {
      rule.pattern()
          .matcher(text)
          .results()
          .forEach(
              found ->
                  IntStream.rangeClosed(1, found.groupCount())
                      .mapToObj(found::group)
                      .filter(Objects::nonNull)
                      .forEach(
                          word ->
                              learn(
                                  rule.kind(),
                                  rule.kind() == Kind.SECRET
                                      ? word
                                      : word.replaceFirst("\\.+$", ""))));
    }
    for (Matcher name = NUMBERED_NAME.matcher(text); name.find(); ) {
      if (nodePrefixes.contains(name.group(1))) {
        learn(Kind.HOST, name.group());
      }
    }
  }

  void studyArguments(List<String> arguments) {
    learn(SecretValues.NONE.withThoseInArguments(arguments));
    study(String.join(" ", arguments));
  }

  /** The place is the file that the text goes into. */
  String redact(String text, String place) {
    StringBuilder redacted = new StringBuilder();
    for (int at = 0; at < text.length(); ) {
      int start = at;
      String word = words.longestAt(text, at, each -> standsAlone(each, text, start));
      if (word == null) {
        redacted.append(text.charAt(at++));
      } else {
        Item item = requireNonNull(items.get(word));
        item.places.merge(place, 1, Integer::sum);
        redacted.append(item.standIn);
        at += word.length();
      }
    }
    return redacted.toString();
  }

  /** A program keeps working only if nothing in it moves, so its home paths are overwritten. */
  byte[] redactProgram(byte[] program, String place) {
    String text = new String(program, StandardCharsets.ISO_8859_1);
    for (Item item : items.values()) {
      String word =
          new String(item.original.getBytes(UTF_8), StandardCharsets.ISO_8859_1)
              + (item.kind == Kind.HOME ? "/" : "");
      if ((item.kind == Kind.HOME || (item.kind == Kind.SECRET && word.length() >= 12))
          && text.contains(word)) {
        item.places.merge(place, 1, Integer::sum);
        text = text.replace(word, word.replaceAll("[^/]", "x"));
      }
    }
    return text.getBytes(StandardCharsets.ISO_8859_1);
  }

  /** Those that were replaced somewhere. */
  List<Item> redacted() {
    return items.values().stream()
        .filter(item -> !item.places.isEmpty())
        .sorted(Comparator.comparing(Item::kind))
        .toList();
  }

  /** The parts of a list, the short form of a long name, and the other nodes of a numbered set. */
  private void learnRelatives(String host) {
    for (String part : host.replaceAll("\\[[^]]*]", "0").split(",", -1)) {
      String name = part.replaceFirst(":.*", "");
      Matcher numbered = Pattern.compile("([A-Za-z][\\w-]*?[A-Za-z-])\\d+(\\..*)?").matcher(name);
      if (numbered.matches()) {
        nodePrefixes.add(numbered.group(1));
      }
      if (!host.contains("[") && name.matches("[A-Za-z].*")) {
        learn(Kind.HOST, name);
        learn(Kind.HOST, name.replaceFirst("\\..*", ""));
      }
    }
  }

  /**
   * A name counts only as a whole word, and a long secret anywhere. NCCL prints an address straight
   * after a label.
   */
  private boolean standsAlone(String word, String text, int start) {
    Kind kind = requireNonNull(items.get(word)).kind;
    if (kind == Kind.SECRET && word.length() >= MIN_INSIDE_A_WORD_LENGTH) {
      return true;
    }
    char before = start == 0 ? ' ' : text.charAt(start - 1);
    char after = start + word.length() == text.length() ? ' ' : text.charAt(start + word.length());
    boolean starts =
        switch (kind) {
          case HOME -> true;
          case ADDRESS -> !Character.isDigit(before);
          default -> !isAsciiLetterOrDigit(before);
        };
    return starts && !isAsciiLetterOrDigit(after);
  }

  private static boolean isAsciiLetterOrDigit(char character) {
    return character < 128 && Character.isLetterOrDigit(character);
  }

  /** A placeholder gets a stand-in of its own, so a word that holds one needs none. */
  private static boolean surroundsPlaceholder(String word) {
    return Placeholder.isIn(word) && !Placeholder.PATTERN.matcher(word).matches();
  }
}
