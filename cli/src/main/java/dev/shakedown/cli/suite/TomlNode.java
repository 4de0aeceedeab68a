package dev.shakedown.cli.suite;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.TextFile;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseOptions;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/**
 * A value in a TOML file that knows its key and its line, so that every complaint can name them.
 */
record TomlNode(String file, int line, String key, Object value) {
  static final int MAX_FILE_SIZE = 1 << 20;
  static final int MAX_NESTING = 16;

  static TomlNode parse(String file, InputStream input) throws IOException {
    List<String> lines = TextFile.read(file, input, MAX_FILE_SIZE).lines().toList();
    TomlParseResult toml = tryToParse(lines);
    if (toml == null) {
      throw new TomlNode(file, firstFatalLine(lines), "", "")
          .refuse("not valid TOML: check its brackets and commas");
    }
    if (toml.hasErrors()) {
      TomlParseError error = toml.errors().get(0);
      throw new TomlNode(file, error.position().line(), "", toml)
          .refuse("not valid TOML: " + error.getMessage() + hint(lines, error.position().line()));
    }
    return new TomlNode(file, 1, "the file", toml);
  }

  /** Null if the parser breaks down, as it does in recovering from some unbalanced brackets. */
  private static @Nullable TomlParseResult tryToParse(List<String> lines) {
    try {
      return Toml.parse(
          String.join("\n", lines) + "\n",
          TomlParseOptions.sourceless().withMaxNestingDepth(MAX_NESTING));
    } catch (RuntimeException e) {
      return null;
    }
  }

  private static int firstFatalLine(List<String> lines) {
    int harmless = 0;
    int fatal = lines.size();
    while (fatal - harmless > 1) {
      int middle = (harmless + fatal) / 2;
      TomlParseResult start = tryToParse(lines.subList(0, middle));
      harmless = start == null ? harmless : middle;
      fatal = start == null ? middle : fatal;
    }
    // The mistake may lie above the line on which the parser gave up.
    TomlParseResult before = tryToParse(lines.subList(0, harmless));
    return before != null && before.hasErrors() ? before.errors().get(0).position().line() : fatal;
  }

  /** A size or a duration without quotes is the likeliest slip. */
  private static String hint(List<String> lines, int line) {
    String source =
        lines.stream()
            .skip(line - 1L)
            .findFirst()
            .orElse("")
            .replaceAll("\"[^\"]*\"|'[^']*'|#.*", "");
    return source.matches(".*[=\\[,]\\s*\\d[\\d.]*[\\p{L}%/].*")
        ? "; put a value that has a unit in quotes"
        : "";
  }

  /** The entries of a table, by their keys in lower case. Any other key than these is refused. */
  Map<String, TomlNode> table(String kind, Collection<String> keys) {
    if (!(value instanceof TomlTable table)) {
      throw refuse(key + " must be a table");
    }
    Map<String, TomlNode> entries = new LinkedHashMap<>();
    for (String typed : table.keySet()) {
      String name = typed.strip().toLowerCase(Locale.ROOT);
      List<String> path = List.of(typed);
      TomlNode entry =
          new TomlNode(
              file, lineOf(table.inputPositionOf(path)), name, requireNonNull(table.get(path)));
      if (!keys.contains(name)) {
        throw BadInputException.unknown(kind, typed, keys).at(entry.place());
      }
      TomlNode earlier = entries.put(name, entry);
      if (earlier != null) {
        throw entry.refuse(
            name
                + " is also on line "
                + earlier.line
                + " in another letter case; spell it one way");
      }
    }
    return entries;
  }

  /** The items of an array. Any other value is a list of one. */
  List<TomlNode> items() {
    if (!(value instanceof TomlArray array)) {
      return List.of(this);
    }
    return IntStream.range(0, array.size())
        .mapToObj(i -> new TomlNode(file, lineOf(array.inputPositionOf(i)), key, array.get(i)))
        .toList();
  }

  /** A string or a number, as text. */
  String text() {
    if (value instanceof Double number && Double.isFinite(number)) {
      return BigDecimal.valueOf(number).toPlainString();
    }
    if (value instanceof String || value instanceof Long) {
      return value.toString();
    }
    throw refuse(key + " must be a string or a number");
  }

  /** Parses {@link #text}, and puts this line in front of any complaint. */
  <T> T as(Function<String, T> parser) {
    String text = text();
    try {
      return parser.apply(text);
    } catch (BadInputException e) {
      throw e.at(place());
    }
  }

  boolean flag() {
    String word = value.toString().strip().toLowerCase(Locale.ROOT);
    if (!word.equals("true") && !word.equals("false")) {
      throw refuse(key + " must be true or false");
    }
    return word.equals("true");
  }

  BadInputException refuse(String why) {
    return new BadInputException(why).at(place());
  }

  private String place() {
    return file + ", line " + line;
  }

  private int lineOf(@Nullable TomlPosition position) {
    return position == null ? line : position.line();
  }
}
