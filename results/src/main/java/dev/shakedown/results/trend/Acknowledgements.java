package dev.shakedown.results.trend;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.TextFile;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Regressions that someone knows of. Each line is {@code WHEN NODE SCENARIO METRIC [AXIS=VALUE]...
 * [worst:LEVEL]}.
 */
public record Acknowledgements(List<List<String>> lines) {
  public static final Acknowledgements NONE = new Acknowledgements(List.of());

  private static final int LARGEST = 1 << 20;
  private static final int WORDS = 4;
  private static final String WORST = "worst:";
  private static final Pattern BOUND =
      Pattern.compile("(?i)" + WORST + "-?\\d+(\\.\\d+)?(e[-+]?\\d{1,2})?");

  public static Acknowledgements read(Path file) {
    List<List<String>> lines = new ArrayList<>();
    int number = 0;
    for (String line : TextFile.readVisible(file, LARGEST).lines().toList()) {
      number++;
      String content = line.replaceFirst("(^|\\h)#.*", "").replaceAll("\\h+", " ").strip();
      List<String> words = List.of(content.split(" ", -1));
      if (content.isEmpty()) {
        continue;
      }
      if (words.size() < WORDS
          || !words.get(0).matches("\\d{4}-\\d\\d-\\d\\d|@\\d+")
          || !words.stream()
              .skip(WORDS)
              .allMatch(word -> word.contains("=") || BOUND.matcher(word).matches())) {
        throw new BadInputException(
            file
                + ", line "
                + number
                + ": "
                + BadInputException.quote(content)
                + " is not like '2027-01-14 node17 nbody.cuda interactions_per_second gpu=0'; *"
                + " stands for any node, scenario or metric");
      }
      lines.add(words);
    }
    return new Acknowledgements(lines);
  }

  static String lineFor(String when, String node, Series series) {
    return Stream.concat(
            Stream.of(when, node, series.pointKey().scenario(), series.measure().name()),
            settings(series.pointKey()))
        .map(Acknowledgements::word)
        .collect(joining(" "));
  }

  static String bound(double level) {
    return WORST
        + BigDecimal.valueOf(level).round(new MathContext(4)).stripTrailingZeros().toPlainString();
  }

  /**
   * The change is at one of these dates or indices, and to this level. A figure that was lost has
   * none.
   */
  boolean cover(Set<String> whens, String node, Series series, OptionalDouble level) {
    List<String> settings = settings(series.pointKey()).map(Acknowledgements::word).toList();
    Predicate<String> holds =
        word ->
            BOUND.matcher(word).matches()
                ? level.isPresent()
                    && series
                            .measure()
                            .worsening(
                                Double.parseDouble(word.substring(WORST.length())),
                                level.getAsDouble())
                        <= 0
                : settings.stream().anyMatch(word::equalsIgnoreCase);
    return lines.stream()
        .anyMatch(
            words ->
                whens.contains(words.get(0))
                    && fits(words.get(1), node)
                    && fits(words.get(2), series.pointKey().scenario())
                    && fits(words.get(3), series.measure().name())
                    && words.stream().skip(WORDS).allMatch(holds));
  }

  private static Stream<String> settings(PointKey pointKey) {
    return pointKey.params().entrySet().stream()
        .map(param -> param.getKey() + "=" + param.getValue());
  }

  private static boolean fits(String pattern, String name) {
    return pattern.equals("*") || pattern.equalsIgnoreCase(word(name));
  }

  private static String word(String text) {
    return Formats.line(text).replaceAll("[\\h#]", "_");
  }
}
