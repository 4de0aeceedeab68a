package dev.shakedown.harness;

import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Numbers;
import dev.shakedown.results.text.Sizes;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A parameter of a scenario: its name, the values that it allows, and those that run by default.
 */
public final class Axis<T> {
  private final String name;
  private final AxisKind kind;
  private final String meaning;
  private final String allowed;
  private final Function<String, T> parser;
  private final Function<T, String> speller;
  private final Supplier<List<String>> defaults;
  private final String defaultsInWords;

  private Axis(
      String name,
      AxisKind kind,
      String meaning,
      String allowed,
      Function<String, T> parser,
      Function<T, String> speller,
      Supplier<List<String>> defaults,
      String defaultsInWords) {
    this.name = name;
    this.kind = kind;
    this.meaning = meaning;
    this.allowed = allowed;
    this.parser = parser;
    this.speller = speller;
    this.defaults = defaults;
    this.defaultsInWords = defaultsInWords;
  }

  /** One of some words, in any letter case. All run by default. */
  public static Axis<String> choice(String name, String meaning, String... words) {
    return choice(name, meaning, List.of(words));
  }

  /** One of some values, which are spelled as their {@code toString}. All run by default. */
  public static <T> Axis<T> choice(String name, String meaning, List<T> values) {
    List<String> words = values.stream().map(String::valueOf).toList();
    Function<String, T> parser =
        text -> {
          int index = words.indexOf(text.strip().toLowerCase(Locale.ROOT));
          if (index < 0) {
            throw BadInputException.unknown("value", text, words);
          }
          return values.get(index);
        };
    return new Axis<>(
        name,
        AxisKind.CHOICE,
        meaning,
        String.join(", ", words),
        parser,
        String::valueOf,
        () -> words,
        String.join(", ", words));
  }

  public static Axis<Integer> count(String name, String meaning, int least, int most) {
    return new Axis<>(
        name,
        AxisKind.COUNT,
        meaning,
        least + " to " + most,
        text -> (int) Numbers.whole(text, least, most),
        String::valueOf,
        List::of,
        "");
  }

  /** A count that may be written like {@code 64k}, which is 65,536. */
  public static Axis<Integer> size(String name, String meaning, int least, int most) {
    return sized(name, AxisKind.COUNT, meaning, least, most);
  }

  public static Axis<Integer> bytes(String name, String meaning, int least, int most) {
    return sized(name, AxisKind.BYTES, meaning, least, most);
  }

  public static Axis<Duration> duration(String name, String meaning, String least, String most) {
    return new Axis<>(
        name,
        AxisKind.DURATION,
        meaning,
        least + " to " + most,
        text -> Durations.parse(text, least, most),
        Durations::format,
        List::of,
        "");
  }

  /** A name of the host's, which the parser makes canonical. The word "all" is every default. */
  public static Axis<String> text(
      String name, String meaning, String allowed, UnaryOperator<String> parser) {
    return new Axis<>(name, AxisKind.TEXT, meaning, allowed, parser, String::valueOf, List::of, "");
  }

  private static Axis<Integer> sized(
      String name, AxisKind kind, String meaning, int least, int most) {
    String from = kind.display(Integer.toString(least));
    String to = kind.display(Integer.toString(most));
    Function<String, Integer> parser =
        text -> {
          long size = text.strip().startsWith("-") ? -1 : Sizes.parse(text);
          if (size < least || size > most) {
            throw Numbers.outOfRange(text, from, to);
          }
          return (int) size;
        };
    return new Axis<>(
        name, kind, meaning, from + " to " + to, parser, String::valueOf, List::of, "");
  }

  /** The same axis with other defaults, given as a user would type them. */
  public Axis<T> byDefault(Object... values) {
    List<String> fixed = canonical(Arrays.stream(values).map(String::valueOf).toList());
    String inWords = String.join(", ", fixed.stream().map(kind::display).toList());
    return byHost(inWords, () -> fixed);
  }

  /**
   * Returns the same axis with defaults that depend on the host, and are found when they are
   * needed.
   *
   * @param inWords describes those defaults in a way that holds on every host
   */
  public Axis<T> byHost(String inWords, Supplier<List<String>> found) {
    return new Axis<>(name, kind, meaning, allowed, parser, speller, found, inWords);
  }

  /** The same axis, where a word stands for a value that depends on the host. */
  public Axis<T> orWord(String word, T value) {
    Function<String, T> wider =
        text -> text.strip().equalsIgnoreCase(word) ? value : parser.apply(text);
    return new Axis<>(
        name, kind, meaning, allowed + ", or " + word, wider, speller, defaults, defaultsInWords);
  }

  public String name() {
    return name;
  }

  public AxisKind kind() {
    return kind;
  }

  public String meaning() {
    return meaning;
  }

  /** The values that it allows, in words. */
  public String allowed() {
    return allowed;
  }

  public List<String> defaults() {
    return defaults.get();
  }

  /** Describes the defaults without looking at the host. */
  public String defaultsInWords() {
    return defaultsInWords;
  }

  /**
   * The one spelling of each distinct value. Throws {@link BadInputException} for one that is not
   * allowed.
   */
  public List<String> canonical(List<String> typed) {
    try {
      return typed.stream()
          .flatMap(
              text ->
                  kind == AxisKind.TEXT && text.strip().equalsIgnoreCase("all")
                      ? defaults().stream()
                      : Stream.of(text))
          .map(parser.andThen(speller))
          .distinct()
          .toList();
    } catch (BadInputException e) {
      throw e.at(name);
    }
  }

  public boolean allows(String typed) {
    try {
      return !canonical(List.of(typed)).isEmpty();
    } catch (BadInputException e) {
      return false;
    }
  }

  String format(T value) {
    return speller.apply(value);
  }

  T parse(String canonical) {
    return parser.apply(canonical);
  }
}
