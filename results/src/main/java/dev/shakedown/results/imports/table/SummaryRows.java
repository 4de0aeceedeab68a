package dev.shakedown.results.imports.table;

import static dev.shakedown.results.text.BadInputException.quote;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Removes the rows of a table that summarise other rows, such as "Average" or "Total". */
final class SummaryRows {
  private static final int MAX_CELL_LENGTH = 100;
  private static final int MAX_LISTED = 5;

  private static final String SUMMARY_WORD =
      "(?:(?:sub|grand_?)?totals?|averages?|avg|mean|median|geo_?mean|overall|summary|minimum"
          + "|maximum|std_?dev|stdev|(?:standard|std)_deviation|variance"
          + "|gesamt(?:ergebnis)?|summe|mittelwert|durchschnitt|moyenne|promedio)";

  /** Matches a normalized cell such as "average", "fleet_mean" or "total_of_8_nodes". */
  private static final Pattern SUMMARY =
      Pattern.compile(
          "(?:(?:grand|overall|fleet|cluster|geometric|weighted)_)?"
              + SUMMARY_WORD
              + "(?:_(?:of|all|over|per|across)(?:_.*)?)?|all_(?:nodes|hosts|gpus)");

  /** Matches "n1 Total" or "Mean (8 nodes)", which cannot be host names as they have a space. */
  private static final Pattern SUBTOTAL =
      Pattern.compile("(?i).+ " + SUMMARY_WORD + "|" + SUMMARY_WORD + ":? .+");

  /** Matches words such as "max" and "p99", which could also name a host or a test. */
  private static final Pattern POSSIBLE_SUMMARY =
      Pattern.compile("min|max|sum|all|std|sd|count|p\\d\\d");

  private SummaryRows() {}

  static CsvTable removeFrom(CsvTable table, TableOptions options, Consumer<String> warnings) {
    Map<Integer, String> summaries = new TreeMap<>();
    for (Column column : table.columns()) {
      for (int row : summaryRowsIn(column, options)) {
        summaries.putIfAbsent(row, quote(column.cell(row)) + " at line " + table.lineOf(row));
      }
    }
    if (summaries.isEmpty()) {
      return table;
    }
    warnings.accept(
        "rows that summarise other rows are ignored: "
            + Formats.firstFew(List.copyOf(summaries.values()), MAX_LISTED, ", "));
    List<CsvTable.Row> kept =
        IntStream.range(0, table.rows().size())
            .filter(row -> !summaries.containsKey(row))
            .mapToObj(table.rows()::get)
            .toList();
    return new CsvTable(table.delimiter(), table.headings(), kept);
  }

  /**
   * A summary's name stands in a column that identifies rows, or in its row's first filled cell.
   */
  private static List<Integer> summaryRowsIn(Column column, TableOptions options) {
    boolean isNodeOrTime = ColumnNames.isNodeOrTime(column.name());
    boolean identifiesRows = isNodeOrTime || numbersRows(column.name(), options);
    int rowCount = column.table().rows().size();
    List<Integer> certain = new ArrayList<>();
    List<Integer> possible = new ArrayList<>();
    int lastOrdinaryRow = -1;
    boolean othersAreNumbers = true;
    for (int row = 0; row < rowCount; row++) {
      String cell = column.cell(row);
      if (cell.isEmpty() || !(identifiesRows || isFirstFilledCell(column, row))) {
        continue;
      }
      String word = cell.length() > MAX_CELL_LENGTH ? "" : ImportedRun.normalizeName(cell);
      if (SUMMARY.matcher(word).matches() || (isNodeOrTime && SUBTOTAL.matcher(cell).matches())) {
        certain.add(row);
      } else if (POSSIBLE_SUMMARY.matcher(word).matches()) {
        possible.add(row);
      } else {
        lastOrdinaryRow = row;
        othersAreNumbers &= CellNumbers.isNumber(cell);
      }
    }
    if (lastOrdinaryRow < 0) {
      // If every row has such a word, the column says which statistic each row gives.
      return certain.size() + possible.size() < rowCount ? certain : List.of();
    }
    if (!isNodeOrTime && !othersAreNumbers && ColumnNames.namesTest(column.name())) {
      return List.of(); // A test called "total" is a point of its own, so it distorts no other.
    }
    List<Integer> summaries = new ArrayList<>(certain);
    for (int row : possible) {
      boolean mayBeHost = column.cell(row).matches("p\\d\\d") && !othersAreNumbers;
      if (!mayBeHost && (othersAreNumbers || !certain.isEmpty() || row > lastOrdinaryRow)) {
        summaries.add(row);
      }
    }
    return summaries;
  }

  private static boolean numbersRows(String column, TableOptions options) {
    return ColumnNames.isPart(column)
        || ColumnNames.isSetting(column)
        || ColumnNames.isRepeatCounter(column)
        || ColumnNames.isIndex(column)
        || options.isAxis(column);
  }

  private static boolean isFirstFilledCell(Column column, int row) {
    List<String> cells = column.table().rows().get(row).cells();
    return cells.subList(0, column.index()).stream().allMatch(String::isEmpty);
  }
}
