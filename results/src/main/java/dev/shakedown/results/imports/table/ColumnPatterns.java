package dev.shakedown.results.imports.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Looks for patterns in a column's values which suggest that it is a parameter, although its
 * heading does not say so. No pattern proves that, so the user is asked. A group is a list of rows,
 * and a history is the group of one node's rows in the order of their times.
 */
final class ColumnPatterns {
  /** Measurements of one thing differ by less than this factor, but sizes and indices do not. */
  private static final double WIDE_SPREAD = 1.5;

  private ColumnPatterns() {}

  /** Returns whether most groups have the same set of values, such as GPUs 0 to 7 on each node. */
  static boolean hasSameValuesInGroups(Column column, List<List<Integer>> groups) {
    int matching = countCommonest(column, groups, rows -> Set.copyOf(column.distinctIn(rows)));
    return matching > 1 && 2 * matching >= withSeveralRows(groups).size();
  }

  /** Returns whether three quarters of the groups, and at least three, have the same sequence. */
  static boolean hasSameOrderInGroups(Column column, List<List<Integer>> groups) {
    int matching = countCommonest(column, groups, rows -> rows.stream().map(column::cell).toList());
    return matching >= 3 && 4 * matching >= 3 * groups.size();
  }

  /** Among the groups in which the column varies, counts those that have the commonest key. */
  private static int countCommonest(
      Column column, List<List<Integer>> groups, Function<List<Integer>, Object> keyOf) {
    Map<Object, Integer> counts = new HashMap<>();
    for (List<Integer> rows : groups) {
      if (column.distinctIn(rows).size() > 1) {
        counts.merge(keyOf.apply(rows), 1, Integer::sum);
      }
    }
    return counts.isEmpty() ? 0 : Collections.max(counts.values());
  }

  /**
   * Returns whether a history goes through the same values at least three times, as a b a b a b.
   */
  static boolean cycles(Column column, List<List<Integer>> histories) {
    for (List<Integer> rows : histories) {
      List<String> cycle = column.distinctIn(rows);
      if (cycle.size() > 1
          && rows.size() >= 3 * cycle.size()
          && IntStream.range(0, rows.size())
              .allMatch(i -> column.cell(rows.get(i)).equals(cycle.get(i % cycle.size())))) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether the values rise through every group, and could all be equally frequent. */
  static boolean risesInGroups(Column column, List<List<Integer>> groups, int minValues) {
    List<List<Integer>> candidates = withSeveralRows(groups);
    for (List<Integer> rows : candidates) {
      List<Double> values = distinctNumbersIn(column, rows);
      boolean rises = values.equals(values.stream().sorted().toList());
      if (values.size() < minValues || rows.size() % values.size() != 0 || !rises) {
        return false;
      }
    }
    return !candidates.isEmpty();
  }

  /** Returns whether a history keeps going back to earlier values, which a version does not do. */
  static boolean alternates(Column column, List<List<Integer>> histories) {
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
    groups.forEach(rows -> values.addAll(distinctNumbersIn(column, rows)));
    return values.size() > 1 && Collections.max(values) >= WIDE_SPREAD * Collections.min(values);
  }

  private static List<List<Integer>> withSeveralRows(List<List<Integer>> groups) {
    return groups.stream().filter(rows -> rows.size() > 1).toList();
  }

  /** The numbers are only compared with each other, so an unknown decimal mark may be assumed. */
  private static List<Double> distinctNumbersIn(Column column, List<Integer> rows) {
    List<Double> numbers = new ArrayList<>();
    for (String cell : column.distinctIn(rows)) {
      if (CellNumbers.isNumber(cell)) {
        char decimalMark = CellNumbers.inferDecimalMark(Stream.of(cell)).orElse('.');
        numbers.add(CellNumbers.parse(cell, decimalMark));
      }
    }
    return numbers;
  }
}
