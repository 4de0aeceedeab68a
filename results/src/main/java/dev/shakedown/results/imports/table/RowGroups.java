package dev.shakedown.results.imports.table;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.text.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups the rows of a table into runs, by their nodes and times. */
final class RowGroups {
  private static final Duration HALF_A_DAY = Duration.ofHours(12);

  private final boolean hasNodeOrTime;
  private final List<Group> groups;

  /**
   * Some rows of one node.
   *
   * @param node empty if the table names none
   * @param time of the first row; null if the table has none
   */
  record Group(String node, @Nullable Instant time, List<Integer> rows) {}

  /** Takes the columns of the node and the time out of the map. */
  RowGroups(CsvTable table, Map<String, Column> columns, TableOptions options) {
    Column node =
        ColumnNames.NODE.stream()
            .filter(name -> columns.containsKey(name) && !hasOtherRole(name, options))
            .findFirst()
            .map(columns::remove)
            .orElse(null);
    List<Instant> times = times(table, columns, options);
    hasNodeOrTime = node != null || !times.isEmpty();

    Map<Group, List<Integer>> rows = new LinkedHashMap<>();
    Map<String, String> spellings = new HashMap<>();
    for (int row = 0; row < table.rows().size(); row++) {
      String typed = node == null ? "" : node.cell(row);
      if (node != null && typed.isEmpty()) {
        throw new BadInputException("line " + table.rows().get(row).line() + " names no node");
      }
      String name = spellings.computeIfAbsent(typed.toLowerCase(Locale.ROOT), key -> typed);
      Group key = new Group(name, times.isEmpty() ? null : times.get(row), List.of());
      rows.computeIfAbsent(key, each -> new ArrayList<>()).add(row);
    }
    groups =
        rows.entrySet().stream()
            .map(each -> new Group(each.getKey().node(), each.getKey().time(), each.getValue()))
            .toList();
  }

  boolean hasNodeOrTime() {
    return hasNodeOrTime;
  }

  /** The rows that share a node and a time. In a table with neither, that is all of them. */
  List<List<Integer>> sharingNodeAndTime() {
    return groups.stream().map(Group::rows).toList();
  }

  /** Each node's rows, in the order of their times. */
  List<List<Integer>> histories() {
    return byNode().stream()
        .map(history -> history.stream().flatMap(group -> group.rows().stream()).toList())
        .toList();
  }

  /** The functions give a row's axes, and the labels such as a commit that describe its run. */
  List<Group> runs(IntFunction<Object> pointOf, IntFunction<Object> descriptionOf) {
    if (!hasNodeOrTime) {
      return runsByRepeat(pointOf, descriptionOf);
    }
    List<Group> runs = new ArrayList<>();
    byNode().forEach(history -> runs.addAll(runsByRound(history, pointOf)));
    runs.sort(Comparator.comparing(run -> run.rows().get(0)));
    return runs;
  }

  /** The first row of each point makes the first run, the second the second, and so on. */
  private List<Group> runsByRepeat(IntFunction<Object> pointOf, IntFunction<Object> descriptionOf) {
    Map<List<Object>, Integer> repeats = new HashMap<>();
    Map<List<Object>, Group> runs = new LinkedHashMap<>();
    for (int row : groups.get(0).rows()) {
      Object description = descriptionOf.apply(row);
      int repeat = repeats.merge(List.of(description, pointOf.apply(row)), 1, Integer::sum);
      runs.computeIfAbsent(
              List.of(description, repeat), key -> new Group("", null, new ArrayList<>()))
          .rows()
          .add(row);
    }
    return List.copyOf(runs.values());
  }

  /**
   * Tests that ran one after another have different times, and are still one run. The next run
   * begins when a point comes again, or a day later, or when a round starts anew after half a day.
   */
  private static List<Group> runsByRound(List<Group> history, IntFunction<Object> pointOf) {
    List<Group> runs = new ArrayList<>();
    Map<Object, Integer> order = new HashMap<>();
    Set<Object> inRun = new HashSet<>();
    Group run = null;
    int lastPlace = 0;
    for (Group group : history) {
      List<Object> points = group.rows().stream().map(pointOf::apply).toList();
      points.forEach(point -> order.putIfAbsent(point, order.size()));
      int place = order.getOrDefault(points.get(0), 0);
      Duration allowed = place < lastPlace ? HALF_A_DAY : HALF_A_DAY.multipliedBy(2);
      if (run == null
          || points.stream().anyMatch(inRun::contains)
          || !isWithin(allowed, run, group)) {
        run = new Group(group.node(), group.time(), new ArrayList<>());
        runs.add(run);
        inRun.clear();
      }
      run.rows().addAll(group.rows());
      inRun.addAll(points);
      lastPlace = place;
    }
    return runs;
  }

  private static boolean isWithin(Duration allowed, Group first, Group later) {
    return Duration.between(timeOf(first), timeOf(later)).compareTo(allowed) < 0;
  }

  private List<List<Group>> byNode() {
    return List.copyOf(
        groups.stream()
            .sorted(Comparator.comparing(RowGroups::timeOf))
            .collect(Collectors.groupingBy(Group::node, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  private static Instant timeOf(Group group) {
    return Objects.requireNonNullElse(group.time(), Instant.EPOCH);
  }

  private static boolean hasOtherRole(String name, TableOptions options) {
    return options.measures(name)
        || TableOptions.has(options.axes(), name)
        || TableOptions.has(options.labels(), name);
  }

  /** Empty if the table has none. With both columns, they are the day and the time of day. */
  private static List<Instant> times(
      CsvTable table, Map<String, Column> columns, TableOptions options) {
    List<String> names =
        Stream.of("date", "time")
            .filter(name -> columns.containsKey(name) && !hasOtherRole(name, options))
            .toList();
    if (names.isEmpty()) {
      names =
          ColumnNames.TIMESTAMP.stream()
              .filter(name -> !hasOtherRole(name, options) && holdsDates(columns.get(name)))
              .limit(1)
              .toList();
    }
    List<Column> parts = names.stream().map(columns::remove).filter(Objects::nonNull).toList();
    List<String> cells = new ArrayList<>();
    for (int row = 0; row < table.rows().size() && !parts.isEmpty(); row++) {
      CsvTable.Row each = table.rows().get(row);
      cells.add(parts.stream().map(part -> each.cell(part.index())).collect(joining(" ")).strip());
    }
    CellTimes reader = new CellTimes(cells, options.dayFirst());
    List<Instant> times = new ArrayList<>();
    for (int row = 0; row < cells.size(); row++) {
      try {
        times.add(reader.parse(cells.get(row)));
      } catch (BadInputException e) {
        throw e.at("line " + table.rows().get(row).line() + ", time");
      }
    }
    return times;
  }

  private static boolean holdsDates(@Nullable Column column) {
    return column != null && column.cells().allMatch(CellTimes::looksLikeOne);
  }
}
