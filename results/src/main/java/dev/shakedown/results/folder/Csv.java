package dev.shakedown.results.folder;

import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes and splits CSV rows. Each row is one line, and a spreadsheet takes no cell for a formula.
 */
public final class Csv {
  private static final CSVFormat FORMAT = CSVFormat.RFC4180;
  private static final String NEEDS_GUARD = "=+-@'";

  private Csv() {}

  /** Returns a row with its newline. A null becomes an empty cell. */
  public static String row(@Nullable Object... cells) {
    Object[] safe =
        Arrays.stream(cells)
            .map(cell -> cell instanceof String text ? guard(text) : cell)
            .toArray();
    return FORMAT.format(safe) + "\n";
  }

  /** Returns the cells that {@link #row} was given, as text. */
  static List<String> cells(String line) {
    // Few rows have a quote, and a parser for each row would take most of a report's time.
    List<String> cells = line.indexOf('"') < 0 ? Arrays.asList(line.split(",", -1)) : parse(line);
    cells.replaceAll(cell -> cell.startsWith("'") ? cell.substring(1) : cell);
    return cells;
  }

  private static List<String> parse(String line) {
    try (CSVParser parser = CSVParser.parse(line, FORMAT)) {
      return parser.stream()
          .flatMap(CSVRecord::stream)
          .collect(Collectors.toCollection(ArrayList::new));
    } catch (IOException | UncheckedIOException e) {
      throw new IllegalArgumentException("its quotes do not match", e);
    }
  }

  private static String guard(String text) {
    String line = Formats.line(text);
    String start = line.stripLeading();
    return !start.isEmpty() && NEEDS_GUARD.indexOf(start.charAt(0)) >= 0 ? "'" + line : line;
  }
}
