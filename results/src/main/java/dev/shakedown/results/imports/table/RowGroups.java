package dev.shakedown.results.imports.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.text.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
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
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Groups the rows of a table by their nodes and times, and makes runs of those groups. */
final class RowGroups {
  private static final Duration MAX_RUN_LENGTH = Duration.ofDays(1);

  /** A run ends sooner than that if its tests start again from an earlier one. */
  private static final Duration MAX_RUN_LENGTH_AT_RESTART = Duration.ofHours(12);

  private final boolean hasNodeOrTime;
  private final List<Group> groups;

  /**
   * Some rows of one node.
   *
   * @param node empty if the table has no column of nodes
   * @param time that of the first row; null if the table has no column of times
   */
  record Group(String node, @Nullable Instant time, List<Integer> rows) {
    private Instant timeOrEpoch() {
      return Objects.requireNonNullElse(time, Instant.EPOCH);
    }
  }

  private record NodeAndTime(String node, @Nullable Instant time) {}

  /** Removes the columns of the node and the time from the map. */
  RowGroups(CsvTable table, Map<String, Column> columns, TableOptions options) {
    Predicate<String> hasNoOtherRole =
        name -> !options.isMetric(name) && !options.isAxis(name) && !options.isLabel(name);
    Predicate<String> isAvailable = hasNoOtherRole.and(columns::containsKey);
    Column nodes =
        ColumnNames.NODE.stream().filter(isAvailable).findFirst().map(columns::remove).orElse(null);
    List<Instant> times = readTimes(removeTimeColumns(columns, isAvailable), options);
    hasNodeOrTime = nodes != null || !times.isEmpty();

    Map<NodeAndTime, Group> found = new LinkedHashMap<>();
    Map<String, String> firstSpellings = new HashMap<>();
    for (int row = 0; row < table.rows().size(); row++) {
      String cell = nodes == null ? "" : nodes.cell(row);
      if (nodes != null && cell.isEmpty()) {
        throw new BadInputException("the name of the node is missing").at(nodes.placeOf(row));
      }
      String node = firstSpellings.computeIfAbsent(cell.toLowerCase(Locale.ROOT), key -> cell);
      Instant time = times.isEmpty() ? null : times.get(row);
      found
          .computeIfAbsent(
              new NodeAndTime(node, time), key -> new Group(node, time, new ArrayList<>()))
          .rows()
          .add(row);
    }
    groups = List.copyOf(found.values());
  }

  private static List<Column> removeTimeColumns(
      Map<String, Column> columns, Predicate<String> isAvailable) {
    List<String> names = ColumnNames.DATE_AND_TIME.stream().filter(isAvailable).toList();
    if (names.isEmpty()) {
      names =
          ColumnNames.TIMESTAMP.stream()
              .filter(isAvailable)
              .filter(name -> requireNonNull(columns.get(name)).cells().allMatch(CellTimes::isDate))
              .limit(1)
              .toList();
    }
    return names.stream().map(columns::remove).toList();
  }

  /** Returns the time of each row, or an empty list if there are no columns to read it from. */
  private static List<Instant> readTimes(List<Column> columns, TableOptions options) {
    if (columns.isEmpty()) {
      return List.of();
    }
    Column first = columns.get(0);
    List<String> cells = new ArrayList<>();
    for (CsvTable.Row row : first.table().rows()) {
      cells.add(columns.stream().map(part -> row.cell(part.index())).collect(joining(" ")).strip());
    }
    CellTimes parser = new CellTimes(cells, options.dayFirst());
    List<Instant> times = new ArrayList<>();
    for (String cell : cells) {
      try {
        times.add(parser.parse(cell));
      } catch (BadInputException e) {
        boolean mayBeDuration = first.name().equals("time") && !CellTimes.isDate(cell);
        String hint = mayBeDuration ? "; if the column is a metric, add --better time=lower" : "";
        throw new BadInputException(e.getMessage() + hint, e).at(first.placeOf(times.size()));
      }
    }
    return times;
  }

  boolean hasNodeOrTime() {
    return hasNodeOrTime;
  }

  /** Returns the rows that share a node and a time. A table with neither has one such group. */
  List<List<Integer>> byNodeAndTime() {
    return groups.stream().map(Group::rows).toList();
  }

  /** Returns the rows of each node, in the order of their times. */
  List<List<Integer>> byNode() {
    return nodeHistories().stream()
        .map(history -> history.stream().flatMap(group -> group.rows().stream()).toList())
        .toList();
  }

  private Collection<List<Group>> nodeHistories() {
    return groups.stream()
        .sorted(Comparator.comparing(Group::timeOrEpoch))
        .collect(Collectors.groupingBy(Group::node, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  /**
   * Returns the rows of each run.
   *
   * @param pointOf gives the values of a row's parameters
   * @param descriptionOf gives the values of the labels that describe a row's run, such as a commit
   */
  List<Group> runs(IntFunction<Object> pointOf, IntFunction<Object> descriptionOf) {
    if (!hasNodeOrTime) {
      return runsByRepeat(pointOf, descriptionOf);
    }
    List<Group> runs = new ArrayList<>();
    nodeHistories().forEach(history -> runs.addAll(runsByTime(history, pointOf)));
    runs.sort(Comparator.comparing(run -> run.rows().get(0)));
    return runs;
  }

  /** The first row of each point goes to the first run, the second to the second, and so on. */
  private List<Group> runsByRepeat(IntFunction<Object> pointOf, IntFunction<Object> descriptionOf) {
    Map<List<Object>, Integer> repeats = new HashMap<>();
    Map<List<Object>, Group> runs = new LinkedHashMap<>();
    for (int row : groups.get(0).rows()) {
      Object description = descriptionOf.apply(row);
      int repeat = repeats.merge(List.of(description, pointOf.apply(row)), 1, Integer::sum);
      List<Object> runKey = List.of(description, repeat);
      runs.computeIfAbsent(runKey, key -> new Group("", null, new ArrayList<>())).rows().add(row);
    }
    return List.copyOf(runs.values());
  }

  /**
   * Tests that ran one after another have different times, but are still one run. The next run
   * begins when a point comes again, or when too much time has passed.
   */
  private static List<Group> runsByTime(List<Group> history, IntFunction<Object> pointOf) {
    List<Group> runs = new ArrayList<>();
    Map<Object, Integer> usualPositions = new HashMap<>();
    Set<Object> pointsInRun = new HashSet<>();
    Group run = null;
    int previousPosition = 0;
    for (Group group : history) {
      List<Object> points = group.rows().stream().map(pointOf::apply).toList();
      points.forEach(point -> usualPositions.putIfAbsent(point, usualPositions.size()));
      int position = requireNonNull(usualPositions.get(points.get(0)));
      Duration maxLength = position < previousPosition ? MAX_RUN_LENGTH_AT_RESTART : MAX_RUN_LENGTH;
      if (run == null
          || points.stream().anyMatch(pointsInRun::contains)
          || !group.timeOrEpoch().isBefore(run.timeOrEpoch().plus(maxLength))) {
        run = new Group(group.node(), group.time(), new ArrayList<>());
        runs.add(run);
        pointsInRun.clear();
      }
      run.rows().addAll(group.rows());
      pointsInRun.addAll(points);
      previousPosition = position;
    }
    return runs;
  }
}
