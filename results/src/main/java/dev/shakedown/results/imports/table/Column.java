package dev.shakedown.results.imports.table;

import static dev.shakedown.results.text.BadInputException.quote;

import dev.shakedown.results.text.BadInputException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One column of a table. A row is given by its index in {@link CsvTable#rows}.
 *
 * @param name its heading, normalized
 */
record Column(CsvTable table, int index, String name) {
  /** Matches a number with a unit, such as "2.01 us" or "12GB/s". */
  private static final Pattern WITH_UNIT =
      Pattern.compile(
          "(?i)[\\d.,]{1,30}\\h*([nuµm]?s|[kmgt]?i?b(/s|ps)?|[kmgt]?flops?(/s)?|[kmg]hz|w)");

  /** Matches an integer as a spreadsheet may save it, such as "1024", "1,024" or "1024.00". */
  private static final Pattern INTEGER =
      Pattern.compile("'?-?(?:\\d{1,18}|[1-9]\\d{0,2}(?:[,.'’\\h]\\d{3}){1,5})(?:[.,]0{1,9})?");

  String heading() {
    return table.headings().get(index);
  }

  String cell(int row) {
    return table.rows().get(row).cell(index);
  }

  Stream<String> cells() {
    return table.rows().stream().map(row -> row.cell(index));
  }

  /** Returns the cells that have a value. */
  List<String> values() {
    return cells().filter(cell -> !CellNumbers.isMissing(cell)).toList();
  }

  /** Returns the different texts in these rows, in the order in which they first appear. */
  List<String> distinctIn(List<Integer> rows) {
    return rows.stream().map(this::cell).filter(cell -> !cell.isEmpty()).distinct().toList();
  }

  /** Counts the groups of rows within which this column has more than one value. */
  long countVaryingIn(List<List<Integer>> groups) {
    return groups.stream().filter(rows -> distinctIn(rows).size() > 1).count();
  }

  /**
   * Returns whether less than a quarter of the values are numbers. A few can occur by chance, as
   * among commit hashes. More than that suggest a metric with some bad cells.
   */
  boolean isText() {
    List<String> values = values();
    long numbers =
        values.stream()
            .filter(cell -> CellNumbers.isNumber(cell) || WITH_UNIT.matcher(cell).matches())
            .count();
    return 4 * numbers < Math.max(1, values.size());
  }

  boolean hasOnlyIntegers() {
    return values().stream().allMatch(cell -> INTEGER.matcher(cell).matches());
  }

  boolean hasFractions() {
    return values().stream()
        .anyMatch(cell -> CellNumbers.isNumber(cell) && !INTEGER.matcher(cell).matches());
  }

  double number(int row, @Nullable Character decimalMark) {
    try {
      return CellNumbers.parse(cell(row), decimalMark);
    } catch (BadInputException e) {
      throw e.at(placeOf(row));
    }
  }

  /** Says where a cell is, for an error message. */
  String placeOf(int row) {
    return "line " + table.lineOf(row) + ", column " + quote(name);
  }
}
