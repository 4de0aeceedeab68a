package dev.shakedown.results.imports.table;

import dev.shakedown.results.text.BadInputException;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One column of a table. Rows are given by their index in the sheet. */
record Column(CsvTable table, int index, String name) {
  private static final Pattern WITH_UNIT =
      Pattern.compile(
          "(?i)[\\d.,]{1,30}\\h*([nuµm]?s|[kmgt]?i?b(/s|ps)?|[kmgt]?flops?(/s)?|[kmg]hz|w)");

  /** A spreadsheet may add decimals of zero, or separators of thousands. */
  private static final Pattern WHOLE =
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

  List<String> filled() {
    return cells().filter(cell -> !CellNumbers.isMissing(cell)).toList();
  }

  /** The different values that these rows have, in order. */
  List<String> valuesIn(List<Integer> rows) {
    return rows.stream().map(this::cell).filter(cell -> !cell.isEmpty()).distinct().toList();
  }

  /**
   * A few numbers among words are chance, as among the hashes of commits. More are a measurement
   * that has gone wrong.
   */
  boolean isText() {
    List<String> filled = filled();
    long numbers =
        filled.stream()
            .filter(cell -> CellNumbers.looksLikeOne(cell) || WITH_UNIT.matcher(cell).matches())
            .count();
    return 4 * numbers < Math.max(1, filled.size());
  }

  boolean hasOnlyWholeNumbers() {
    return filled().stream().allMatch(cell -> WHOLE.matcher(cell).matches());
  }

  boolean hasFractions() {
    return filled().stream()
        .anyMatch(cell -> CellNumbers.looksLikeOne(cell) && !WHOLE.matcher(cell).matches());
  }

  /** Reads a cell, so that a complaint names its line and column. */
  <T> T read(int row, Function<String, T> reader) {
    try {
      return reader.apply(cell(row));
    } catch (BadInputException e) {
      throw e.at("line " + table.rows().get(row).line() + ", " + name);
    }
  }
}
