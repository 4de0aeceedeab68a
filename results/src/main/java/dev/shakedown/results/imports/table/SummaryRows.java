package dev.shakedown.results.imports.table;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Finds the rows of a table that sum up others, such as "Average", and leaves them out. */
final class SummaryRows {
  private static final String CLEAR_WORDS =
      "(?:sub|grand_?)?totals?|averages?|avg|mean|median|geo_?mean|overall|summary|minimum|maximum"
          + "|std_?dev|stdev|(?:standard|std)_deviation|variance"
          + "|gesamt(?:ergebnis)?|summe|mittelwert|durchschnitt|moyenne|promedio";
  private static final String QUALIFIER = "(?:grand|overall|fleet|cluster|geometric|weighted)_";

  /** Such as "Average", "Fleet mean", and "Total of 8 nodes". */
  private static final Pattern CLEAR =
      Pattern.compile(
          "(?:"
              + QUALIFIER
              + ")?(?:"
              + CLEAR_WORDS
              + ")(?:_(?:of|all|over|per|across)(?:_.*)?)?"
              + "|all_(?:nodes|hosts|gpus)");

  /** A spreadsheet's subtotals, such as "n1 Total" and "Mean (8 nodes)". No host has a space. */
  private static final Pattern WITH_SPACE =
      Pattern.compile("(?i).+ (?:" + CLEAR_WORDS + ")|(?:" + CLEAR_WORDS + "):? .+");

  /** These could also name a host or a test. */
  private static final Pattern SHORT = Pattern.compile("min|max|sum|all|std|sd|count|p\\d\\d");

  private SummaryRows() {}

  static CsvTable leftOut(CsvTable table, TableOptions options, Consumer<String> messages) {
    Map<Integer, String> found = new TreeMap<>();
    for (int index = 0; index < table.headings().size(); index++) {
      Column column = new Column(table, index, ImportedRun.nameOf(table.headings().get(index)));
      boolean namesRun =
          ColumnNames.NODE.contains(column.name())
              || ColumnNames.TIMESTAMP.contains(column.name())
              || List.of("date", "time").contains(column.name());
      boolean numbersRows =
          ColumnNames.isPart(column.name())
              || ColumnNames.isSetting(column.name())
              || ColumnNames.countsRepeats(column.name())
              || ColumnNames.isIndex(column.name())
              || TableOptions.has(options.axes(), column.name());
      for (int row : summariesIn(column, namesRun, numbersRows)) {
        found.putIfAbsent(row, column.cell(row));
      }
    }
    if (found.isEmpty()) {
      return table;
    }
    List<String> names = new ArrayList<>();
    found.forEach(
        (row, cell) ->
            names.add(BadInputException.quote(cell) + " at line " + table.rows().get(row).line()));
    messages.accept("a row that sums up others is left out: " + Formats.some(names, 5, ", "));
    List<CsvTable.Row> kept = new ArrayList<>();
    for (int row = 0; row < table.rows().size(); row++) {
      if (!found.containsKey(row)) {
        kept.add(table.rows().get(row));
      }
    }
    return new CsvTable(table.delimiter(), table.headings(), kept);
  }

  private static List<Integer> summariesIn(Column column, boolean namesRun, boolean numbersRows) {
    List<Integer> clear = new ArrayList<>();
    List<Integer> possible = new ArrayList<>();
    int lastOrdinary = -1;
    boolean othersAreNumbers = true;
    for (int row = 0; row < column.table().rows().size(); row++) {
      String cell = column.cell(row);
      if (cell.isEmpty() || !(namesRun || numbersRows || startsRow(column, row))) {
        continue;
      }
      String word = cell.length() > 100 ? "" : ImportedRun.nameOf(cell);
      if (CLEAR.matcher(word).matches() || (namesRun && WITH_SPACE.matcher(cell).matches())) {
        clear.add(row);
      } else if (SHORT.matcher(word).matches()) {
        possible.add(row);
      } else {
        lastOrdinary = row;
        othersAreNumbers &= CellNumbers.looksLikeOne(cell);
      }
    }
    if (lastOrdinary < 0) {
      // If every row has such a word, the column says which statistic the row gives.
      return clear.size() + possible.size() < column.table().rows().size() ? clear : List.of();
    }
    if (!namesRun && !othersAreNumbers && ColumnNames.namesTest(column.name())) {
      return List.of(); // a test called "total" is a point of its own, and mixes with no other
    }
    boolean hasClear = !clear.isEmpty();
    for (int row : possible) {
      boolean couldBeHost = column.cell(row).matches("p\\d\\d") && !othersAreNumbers;
      if (!couldBeHost && (othersAreNumbers || hasClear || row > lastOrdinary)) {
        clear.add(row);
      }
    }
    return clear;
  }

  private static boolean startsRow(Column column, int row) {
    List<String> cells = column.table().rows().get(row).cells();
    return cells.subList(0, column.index()).stream().allMatch(String::isEmpty);
  }
}
