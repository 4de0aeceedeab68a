package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.text.BadInput;
import dev.shakedown.results.text.Secrets;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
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
import org.jspecify.annotations.Nullable;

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
  static final int SHORTEST_SECRET = 4;

  private static final int MOST_WORDS = 5000;
  private static final Set<String> PUBLIC =
      Set.of("localhost", "unknown", "true", "false", "none", "null", "/", "?");

  private final Map<String, Item> items = new LinkedHashMap<>();
  private final Set<String> nodePrefixes = new TreeSet<>();
  private @Nullable Pattern known;

  void learn(Kind kind, String word) {
    boolean trivial =
        word.isBlank()
            || PUBLIC.contains(word.toLowerCase(Locale.ROOT))
            || (kind == Kind.SECRET && word.length() < SHORTEST_SECRET);
    if (trivial || items.containsKey(word)) {
      return;
    }
    if (items.size() == MOST_WORDS) {
      throw new BadInput(
          "the evidence holds more than "
              + MOST_WORDS
              + " private-looking words, too many to redact");
    }
    long number = 1 + items.values().stream().filter(item -> item.kind == kind).count();
    items.put(word, new Item(kind, word, kind.stem + number, new TreeMap<>()));
    known = null;
    if (kind == Kind.SECRET && !word.contains("'\\''")) {
      learn(kind, word.replace("'", "'\\''")); // as it stands in a quoted command
    }
    if (kind == Kind.HOST) {
      learnRelatives(word);
    }
  }

  /** Reads what a program printed, or a command line. */
  void study(String text) {
    study(text, Clues.IN_OUTPUT);
  }

  void studySource(String text) {
    study(text, Clues.IN_SOURCE);
  }

  private void study(String text, List<Clues.Clue> clues) {
    for (Clues.Clue clue : clues) {
      clue.pattern()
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
                                  clue.kind(),
                                  clue.kind() == Kind.SECRET
                                      ? word
                                      : word.replaceFirst("\\.+$", ""))));
    }
    for (String prefix : List.copyOf(nodePrefixes)) {
      Pattern.compile("(?<![\\w-])" + Pattern.quote(prefix) + "\\d++(?:\\.[a-z][\\w-]*+)*+(?!\\w)")
          .matcher(text)
          .results()
          .forEach(found -> learn(Kind.HOST, found.group()));
    }
  }

  void studyArguments(List<String> arguments) {
    for (int i = 0; i < arguments.size(); i++) {
      Matcher named =
          Pattern.compile("(?:--(?:env|label|param)=)?([\\w.-]+)(?:=(.*))?", Pattern.DOTALL)
              .matcher(arguments.get(i));
      if (named.matches() && Secrets.isSecretName(named.group(1))) {
        boolean valueFollows =
            named.group(2) == null
                && named.group(1).startsWith("-")
                && i + 1 < arguments.size()
                && !arguments.get(i + 1).startsWith("-");
        learn(
            Kind.SECRET,
            valueFollows ? arguments.get(i + 1) : Objects.requireNonNullElse(named.group(2), ""));
      }
    }
    study(String.join(" ", arguments));
  }

  /** The place is the file that the text goes into. */
  String redact(String text, String place) {
    if (known == null) {
      known =
          Pattern.compile(
              items.values().stream()
                  .sorted(Comparator.comparingInt((Item item) -> -item.original.length()))
                  .map(Redactor::whole)
                  .collect(joining("|", "", "|(?!)"))
                  .replaceFirst("^\\|", ""));
    }
    return known
        .matcher(text)
        .replaceAll(
            found -> {
              Item item = requireNonNull(items.get(found.group()));
              item.places.merge(place, 1, Integer::sum);
              return item.standIn;
            });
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

  /** A name counts only as a whole word; a long secret counts anywhere. */
  private static String whole(Item item) {
    String word = Pattern.quote(item.original);
    return item.kind == Kind.SECRET && item.original.length() >= 8
        ? word
        : (item.kind == Kind.HOME ? "" : "(?<![A-Za-z\\d])") + word + "(?![A-Za-z\\d])";
  }
}
