package dev.shakedown.results.imports.table;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.BadInputException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes runs of a table's rows. */
public final class TableReader {
  private static final String SCENARIO = "table";
  private static final String SOURCE = "a table";

  private final CsvTable sheet;
  private final TableOptions options;
  private final ColumnRoles roles;

  /** The decimal mark that the table's numbers show; null if they show none. */
  private final @Nullable Character usualMark;

  private final Map<Metric, double[]> metrics = new LinkedHashMap<>();
  private final Map<String, List<String>> axes = new LinkedHashMap<>();

  private TableReader(CsvTable sheet, TableOptions options, ColumnRoles roles) {
    this.sheet = sheet;
    this.options = options;
    this.roles = roles;
    this.usualMark =
        CellNumbers.markShownBy(roles.measurements.stream().flatMap(Column::cells)).orElse(null);
  }

  public static List<ImportedRun> read(
      CsvTable whole, TableOptions options, Consumer<String> messages) {
    CsvTable sheet = SummaryRows.leftOut(whole, options, messages);
    Map<String, Column> columns = columnsOf(sheet, options);
    RowGroups groups = new RowGroups(sheet, columns, options);
    ColumnRoles roles = new ColumnRoles(columns.values(), groups, options, messages);
    if (roles.measurements.isEmpty()) {
      throw new BadInputException(
          "it has no column of measurements; name one with --better COLUMN=higher or =lower");
    }
    TableReader table = new TableReader(sheet, options, roles);
    roles.measurements.forEach(table::readMeasurement);
    for (Column axis : roles.axes) {
      if (roles.matchedByOrder.contains(axis)) {
        table.readOrder(axis, groups.histories());
      } else {
        table.readAxis(axis);
      }
    }
    if (groups.hasNodeOrTime() && roles.trials().stream().anyMatch(rows -> rows.size() > 1)) {
      messages.accept(
          "rows with the same node, time and point are averaged as trials; if a column tells them"
              + " apart, name it with --as-axis");
    }
    return groups.runs(table::paramsOf, table::descriptionOf).stream().map(table::runOf).toList();
  }

  private static Map<String, Column> columnsOf(CsvTable sheet, TableOptions options) {
    Map<String, Column> columns = new LinkedHashMap<>();
    for (int index = 0; index < sheet.headings().size(); index++) {
      Column column = new Column(sheet, index, ImportedRun.nameOf(sheet.headings().get(index)));
      if (column.cells().anyMatch(cell -> !cell.isEmpty())
          && !TableOptions.has(options.ignored(), column.name())
          && columns.put(column.name(), column) != null) {
        throw new BadInputException(
            "two columns are named " + BadInputException.quote(column.name()));
      }
    }
    return columns;
  }

  private void readMeasurement(Column column) {
    String name = column.name();
    Optional<Metric.Better> better = options.betterOf(name);
    if (better.isEmpty()) {
      throw new BadInputException(
          "is more of "
              + BadInputException.quote(name)
              + " better? Say --better "
              + name
              + "=higher or =lower, or --better higher for every column. If it is no measurement,"
              + " give it to --as-axis, --as-label or --ignore");
    }
    Character mark = markOf(column);
    double[] values = new double[sheet.rows().size()];
    for (int row = 0; row < values.length; row++) {
      boolean missing = CellNumbers.isMissing(column.cell(row)) || failureOf(row).isPresent();
      values[row] = missing ? Double.NaN : column.read(row, cell -> CellNumbers.parse(cell, mark));
    }
    metrics.put(new Metric(name, column.heading(), Metric.PLAIN, better.get(), true), values);
  }

  /** A whole number gets one spelling, so that it matches however a spreadsheet saved it. */
  private void readAxis(Column column) {
    boolean whole = column.hasOnlyWholeNumbers();
    Character mark = markOf(column);
    List<String> values = new ArrayList<>();
    for (int row = 0; row < sheet.rows().size(); row++) {
      String cell = column.cell(row);
      if (whole && !CellNumbers.isMissing(cell) && !cell.matches("\\d+")) {
        double number = column.read(row, typed -> CellNumbers.parse(typed, mark));
        cell = BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
      }
      values.add(cell);
    }
    String usualName = ColumnNames.axisOf(column.name());
    boolean isFree = roles.axes.stream().noneMatch(other -> other.name().equals(usualName));
    axes.put(isFree && !axes.containsKey(usualName) ? usualName : column.name(), values);
  }

  /** Each row gets the place of its value among those of its node. */
  private void readOrder(Column column, List<List<Integer>> nodes) {
    List<String> places = new ArrayList<>(Collections.nCopies(sheet.rows().size(), ""));
    for (List<Integer> rows : nodes) {
      Map<String, Integer> seen = new HashMap<>();
      for (int row : rows) {
        seen.putIfAbsent(column.cell(row), seen.size());
        places.set(row, String.valueOf(seen.get(column.cell(row))));
      }
    }
    axes.put(column.name() + "_order", places);
  }

  private @Nullable Character markOf(Column column) {
    if (options.decimalMark() != null) {
      return options.decimalMark();
    }
    Character mark = CellNumbers.markShownBy(column.cells()).orElse(usualMark);
    // Where commas part the cells, no program writes a point for thousands.
    if (mark == null
        && sheet.delimiter() == ','
        && column.cells().noneMatch(cell -> cell.contains(","))) {
      return '.';
    }
    return mark;
  }

  private Map<String, String> paramsOf(int row) {
    Map<String, String> params = new LinkedHashMap<>();
    axes.forEach((name, values) -> params.put(name, values.get(row)));
    params.values().removeIf(String::isEmpty);
    return params;
  }

  private List<String> descriptionOf(int row) {
    if (axes.isEmpty()) {
      return List.of();
    }
    return roles.labels.stream()
        .filter(label -> ColumnNames.describesRun(label.name()))
        .map(label -> label.cell(row))
        .toList();
  }

  /** What the row's column of statuses says, if that is a failure. */
  private Optional<String> failureOf(int row) {
    return roles.labels.stream()
        .filter(label -> !TableOptions.has(options.labels(), label.name()))
        .filter(label -> RowStatus.saysFailed(label.name(), label.cell(row)))
        .map(label -> "its " + label.name() + " is " + BadInputException.quote(label.cell(row)))
        .findFirst();
  }

  private ImportedRun runOf(RowGroups.Group group) {
    ImportedRun run = new ImportedRun();
    run.started = group.time();
    if (!group.node().isEmpty()) {
      run.host.put(RunHeader.HOST_NAME, group.node());
    }
    for (Column label : roles.labels) {
      run.labels.put(label.name(), String.join(", ", label.valuesIn(group.rows())));
    }
    run.labels.values().removeIf(String::isEmpty);
    Map<PointKey, Long> withoutFigure = new LinkedHashMap<>();
    Set<PointKey> judged = new HashSet<>();
    for (int row : group.rows()) {
      PointKey pointKey = new PointKey(SCENARIO, paramsOf(row));
      Map<Metric, Double> values = new LinkedHashMap<>();
      metrics.forEach((metric, column) -> values.put(metric, column[row]));
      values.values().removeIf(value -> value.isNaN());
      Optional<String> failure = failureOf(row);
      if (failure.isPresent()) {
        run.addFailed(SOURCE, pointKey, Fault.of(Outcome.FAILED, failure.get()));
      } else {
        run.add(SOURCE, pointKey, values);
      }
      if (values.isEmpty() && failure.isEmpty()) {
        withoutFigure.putIfAbsent(pointKey, sheet.rows().get(row).line());
      } else {
        judged.add(pointKey);
      }
    }
    withoutFigure.keySet().removeAll(judged);
    withoutFigure
        .values()
        .forEach(line -> run.incomplete("Line " + line + " of the table has no measurement."));
    return run;
  }
}
