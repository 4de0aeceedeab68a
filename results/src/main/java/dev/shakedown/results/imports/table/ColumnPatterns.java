package dev.shakedown.results.imports.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Patterns in a column's values which suggest that it identifies the rows, though its heading does
 * not say so. None proves it, so the user is asked.
 */
final class ColumnPatterns {
  /** Measurements of one thing lie closer together than this; sizes and indices do not. */
  private static final double WIDE = 1.5;

  private ColumnPatterns() {}

  /** Whether most of the groups have the same several values, as with GPUs 0 to 7 on each node. */
  static boolean recursInGroups(Column column, List<List<Integer>> groups) {
    Map<Set<String>, Integer> counts = new HashMap<>();
    int withSeveralRows = 0;
    for (List<Integer> rows : groups) {
      withSeveralRows += rows.size() > 1 ? 1 : 0;
      List<String> values = column.valuesIn(rows);
      if (values.size() > 1) {
        counts.merge(Set.copyOf(values), 1, Integer::sum);
      }
    }
    int most = counts.isEmpty() ? 0 : Collections.max(counts.values());
    return most > 1 && 2 * most >= withSeveralRows;
  }

  /** Whether nearly all the groups, and at least three, have the same values in the same order. */
  static boolean hasSameOrderInGroups(Column column, List<List<Integer>> groups) {
    Map<List<String>, Integer> counts = new HashMap<>();
    for (List<Integer> rows : groups) {
      if (column.valuesIn(rows).size() > 1) {
        counts.merge(rows.stream().map(column::cell).toList(), 1, Integer::sum);
      }
    }
    int most = counts.isEmpty() ? 0 : Collections.max(counts.values());
    return most >= 3 && 4 * most >= 3 * groups.size();
  }

  /** Whether a node's history goes through the same values in order, at least three times. */
  static boolean cycles(Column column, List<List<Integer>> histories) {
    for (List<Integer> rows : histories) {
      List<String> values = column.valuesIn(rows);
      if (values.size() > 1
          && rows.size() >= 3 * values.size()
          && IntStream.range(0, rows.size())
              .allMatch(i -> column.cell(rows.get(i)).equals(values.get(i % values.size())))) {
        return true;
      }
    }
    return false;
  }

  /** Whether the values rise through every group, each coming as often as the others. */
  static boolean risesInGroups(Column column, List<List<Integer>> groups, int fewestValues) {
    List<List<Integer>> withSeveralRows = groups.stream().filter(rows -> rows.size() > 1).toList();
    for (List<Integer> rows : withSeveralRows) {
      List<Double> values = numbersIn(column, rows);
      boolean rises = values.equals(values.stream().sorted().toList());
      if (values.size() < fewestValues || rows.size() % values.size() != 0 || !rises) {
        return false;
      }
    }
    return !withSeveralRows.isEmpty();
  }

  /** Whether a few values take turns through a node's history, and do not follow one another. */
  static boolean takesTurns(Column column, List<List<Integer>> histories) {
    for (List<Integer> rows : histories) {
      Set<String> seen = new HashSet<>();
      String previous = "";
      int returns = 0;
      for (int row : rows) {
        String cell = column.cell(row);
        if (!cell.isEmpty() && !cell.equals(previous)) {
          returns += seen.add(cell) ? 0 : 1;
          previous = cell;
        }
      }
      if (returns >= Math.max(2, seen.size())) {
        return true;
      }
    }
    return false;
  }

  static boolean spreadsWidely(Column column, List<List<Integer>> groups) {
    List<Double> values = new ArrayList<>();
    groups.forEach(rows -> values.addAll(numbersIn(column, rows)));
    return values.size() > 1 && Collections.max(values) >= WIDE * Collections.min(values);
  }

  /** The different numbers in order. Only their sizes matter here, so either decimal mark does. */
  private static List<Double> numbersIn(Column column, List<Integer> rows) {
    List<Double> numbers = new ArrayList<>();
    for (String cell : column.valuesIn(rows)) {
      if (CellNumbers.looksLikeOne(cell)) {
        char mark = CellNumbers.markShownBy(Stream.of(cell)).orElse('.');
        numbers.add(CellNumbers.parse(cell, mark));
      }
    }
    return numbers;
  }
}
