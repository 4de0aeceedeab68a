package dev.shakedown.results.folder;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.text.Formats;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a CSV file in a run folder. Cells are read and written by their column's name, so
 * a run stays readable when a later version adds a column.
 *
 * <p>A new column must be optional, because stored runs lack it. It goes last, because users'
 * scripts may count columns.
 */
final class Heading {
  static final Heading EMPTY = new Heading(List.of(), List.of());

  private final List<String> names;
  private final List<String> required;
  private final Map<String, Integer> positions = new HashMap<>();

  private Heading(List<String> names, List<String> required) {
    this.names = names;
    this.required = required;
    for (int position = 0; position < names.size(); position++) {
      positions.put(names.get(position), position);
    }
  }

  /** Adds columns without which the file cannot be read. */
  Heading required(String... columns) {
    return new Heading(concat(names, List.of(columns)), concat(required, List.of(columns)));
  }

  /** Adds columns that a file may lack. Their cells then read as empty. */
  Heading optional(String... columns) {
    return new Heading(concat(names, List.of(columns)), required);
  }

  /** Adds an optional column for each constant, named by its {@code toString}. */
  Heading optional(Class<? extends Enum<?>> fields) {
    return optional(
        Stream.of(fields.getEnumConstants()).map(String::valueOf).toArray(String[]::new));
  }

  /**
   * Reads the first line of a file for which this heading is expected. The file may have its
   * columns in any order, and may have unknown ones.
   *
   * @throws IllegalArgumentException if it lacks a required column, or repeats a known one
   */
  Heading parseHeading(String line) {
    List<String> found = Csv.cells(line);
    List<String> missing = required.stream().filter(name -> !found.contains(name)).toList();
    if (!missing.isEmpty()) {
      throw new IllegalArgumentException(
          "its heading lacks the "
              + (missing.size() == 1 ? "column " : "columns ")
              + Formats.firstFew(missing, 3, ", "));
    }
    for (String name : names) {
      if (found.indexOf(name) != found.lastIndexOf(name)) {
        throw new IllegalArgumentException("its heading has the column " + name + " twice");
      }
    }
    return new Heading(found, required);
  }

  /** Returns this heading, followed by the other's columns that it lacks. */
  Heading withColumnsOf(Heading other) {
    List<String> added = other.names.stream().filter(name -> !names.contains(name)).toList();
    return new Heading(concat(names, added), required);
  }

  int size() {
    return names.size();
  }

  /** Returns the first line of the file, with its newline. */
  String line() {
    return Csv.row(names.toArray());
  }

  /** Throws {@link IllegalArgumentException} unless the line has one cell for each column. */
  Row parseRow(String line) {
    List<String> cells = Csv.cells(line);
    if (cells.size() != size()) {
      throw new IllegalArgumentException("it has " + cells.size() + " columns, not " + size());
    }
    return new Row(cells);
  }

  RowBuilder newRow() {
    return new RowBuilder();
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** A row that was read. A malformed cell throws {@link IllegalArgumentException}. */
  final class Row {
    private final List<String> cells;

    private Row(List<String> cells) {
      this.cells = cells;
    }

    /** Returns empty text if the file has no such column. */
    String text(String column) {
      Integer position = positions.get(column);
      return position == null ? "" : cells.get(position);
    }

    /** Returns null if the cell is empty or the file has no such column. */
    @Nullable String textOrNull(String column) {
      String text = text(column);
      return text.isEmpty() ? null : text;
    }

    int intValue(String column) {
      return Integer.parseInt(text(column));
    }

    long longValue(String column) {
      return Long.parseLong(text(column));
    }

    Instant instant(String column) {
      try {
        return Instant.parse(text(column));
      } catch (DateTimeParseException e) {
        throw new IllegalArgumentException("its time is not ISO 8601", e);
      }
    }

    /** Returns the number of each constant whose cell is filled. */
    <F extends Enum<F>> Map<F, Long> longValues(Class<F> fields) {
      Map<F, Long> values = new EnumMap<>(fields);
      for (F field : EnumSet.allOf(fields)) {
        String text = text(field.toString());
        if (!text.isEmpty()) {
          values.put(field, Long.parseLong(text));
        }
      }
      return values;
    }
  }

  /** A row that is being written. A cell stays empty unless it is given a value. */
  final class RowBuilder {
    private final @Nullable Object[] cells = new Object[size()];

    RowBuilder put(String column, @Nullable Object value) {
      cells[requireNonNull(positions.get(column), column)] = value;
      return this;
    }

    RowBuilder putAll(Map<? extends Enum<?>, Long> values) {
      values.forEach((field, value) -> put(field.toString(), value));
      return this;
    }

    /** Returns the row, with its newline. */
    String line() {
      return Csv.row(cells);
    }
  }
}
