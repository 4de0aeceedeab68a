package dev.shakedown.results.imports.table;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides which columns of a table identify a row, which describe it, and which measure. Options
 * decide first, then headings, then the values; what is still in doubt is refused with a question.
 */
final class ColumnRoles {
  private static final Pattern NUMBERED_PART =
      Pattern.compile(
          "(?i)(?:gpu|cuda|dev|device|rank|cpu|core|socket|slot|port|nic|mlx\\d_)[ :#_-]?\\d{1,3}");

  final List<Column> axes = new ArrayList<>();
  final List<Column> labels = new ArrayList<>();
  final List<Column> measurements = new ArrayList<>();

  /** The axes whose values no two nodes share, so that rows are matched by their order instead. */
  final List<Column> matchedByOrder = new ArrayList<>();

  private final RowGroups groups;
  private final TableOptions options;
  private final Consumer<String> messages;
  private final List<Column> texts = new ArrayList<>();
  private final List<Column> numbers = new ArrayList<>();
  private final List<Column> indices = new ArrayList<>();

  /** The columns of numbers whose headings say that they identify a row. */
  private final List<Column> settings = new ArrayList<>();

  ColumnRoles(
      Collection<Column> columns,
      RowGroups groups,
      TableOptions options,
      Consumer<String> messages) {
    this.groups = groups;
    this.options = options;
    this.messages = messages;
    columns.forEach(this::sortByHeading);
    if (numbers.isEmpty() && measurements.isEmpty() && settings.size() == 1) {
      // A size that is a table's only number is what it measures.
      if (!ColumnNames.isPart(settings.get(0).name())) {
        numbers.add(settings.remove(0));
      }
    }
    settings.forEach(this::decideSetting);
    texts.stream()
        .sorted(Comparator.comparing(text -> ColumnNames.describesRun(text.name())))
        .forEach(this::decideText);
    indices.forEach(this::decideIndex);
    axes.forEach(this::matchAcrossNodes);
    askAboutChosenNumbers();
    measurements.addAll(numbers);
    for (List<Column> some : List.of(axes, labels, measurements)) {
      some.sort(Comparator.comparingInt(Column::index));
    }
  }

  private void sortByHeading(Column column) {
    String name = column.name();
    if (TableOptions.has(options.axes(), name)) {
      axes.add(column);
    } else if (TableOptions.has(options.labels(), name)) {
      labels.add(column);
    } else if (options.measures(name)) {
      measurements.add(column);
    } else if (ColumnNames.countsRepeats(name) && column.hasOnlyWholeNumbers()) {
      leaveOut(column);
    } else if (name.isEmpty()) {
      throw new BadInputException("column " + (column.index() + 1) + " has no heading");
    } else if (ColumnNames.isIndex(name) && column.hasOnlyWholeNumbers()) {
      indices.add(column);
    } else if (ColumnNames.namesTest(name) && !column.hasFractions()) {
      decideTest(column);
    } else if (column.isText() || ColumnNames.isVersion(name) || RowStatus.isCode(name)) {
      texts.add(column);
    } else if ((ColumnNames.isPart(name) || ColumnNames.isSetting(name))
        && !column.hasFractions()) {
      settings.add(column);
    } else {
      numbers.add(column);
    }
  }

  /** A name that no two runs share says which run a row is of, and not what it measured. */
  private void decideTest(Column column) {
    int runs = groups.sharingNodeAndTime().size();
    if (ColumnNames.mayNameRun(column.name())
        && runs > 2
        && runs == column.table().rows().size()
        && runs == column.cells().distinct().count()) {
      throw askWhetherItNamesTests(column.name());
    }
    addAxis(column);
  }

  /** A size that is new in every run would make as many points, and is more likely measured. */
  private void decideSetting(Column column) {
    List<List<Integer>> runs = groups.sharingNodeAndTime();
    long values = column.cells().distinct().count();
    List<List<Integer>> nodes = groups.histories();
    boolean onePerNode = nodes.stream().allMatch(rows -> column.valuesIn(rows).size() <= 1);
    if (column.name().equals("slot") && nodes.size() > 2 && onePerNode) {
      texts.add(column); // It is the node's own place in its rack.
      return;
    }
    boolean onePerRun = runs.stream().allMatch(rows -> column.valuesIn(rows).size() <= 1);
    if (runs.size() > 2 && onePerRun && 2 * values > runs.size() + 1) {
      throw ask(column, "differs in most runs");
    }
    addAxis(column);
  }

  private void decideText(Column column) {
    String name = column.name();
    boolean describes = ColumnNames.describesRun(name) || RowStatus.isColumn(name);
    boolean numbered =
        !column.filled().isEmpty()
            && column.filled().stream().allMatch(cell -> NUMBERED_PART.matcher(cell).matches());
    boolean separates =
        groups.hasNodeOrTime()
            && !RowStatus.isColumn(name)
            && trials().stream().anyMatch(rows -> column.valuesIn(rows).size() > 1);
    if (separates
        || numbersPartsTestedInTurn(column)
        || (!describes && (numbered || ColumnNames.isSetting(name)))) {
      addAxis(column);
    } else if (mayNameTests(column)) {
      throw askWhetherItNamesTests(name);
    } else {
      labels.add(column);
      messages.accept(
          "the column "
              + BadInputException.quote(name)
              + " is kept as a label"
              + (describes ? "" : "; to judge its values apart, say --as-axis " + name));
    }
  }

  /** A label such as a version changes now and then, but the names of tests keep coming back. */
  private boolean mayNameTests(Column column) {
    if (ColumnNames.isRemark(column.name()) || RowStatus.isColumn(column.name())) {
      return false;
    }
    List<List<Integer>> histories = splitByAxes(groups.histories());
    if (ColumnPatterns.takesTurns(column, histories)) {
      return true;
    }
    // With no node and no time, nothing else says that the rows are repeats of one test.
    return !groups.hasNodeOrTime()
        && labels.isEmpty()
        && texts.stream().noneMatch(text -> ColumnNames.describesRun(text.name()))
        && histories.stream().anyMatch(rows -> column.valuesIn(rows).size() > 1);
  }

  /** Parts that were tested one after another must not be taken for tries of one part. */
  private boolean numbersPartsTestedInTurn(Column column) {
    if (!ColumnNames.isSerial(column.name())) {
      return false;
    }
    List<List<Integer>> histories = splitByAxes(groups.histories());
    long differing = histories.stream().filter(rows -> column.valuesIn(rows).size() > 1).count();
    return histories.size() > 1 && 2 * differing > histories.size();
  }

  /**
   * Serial numbers, or ranks that are counted through a whole job, match nothing on other nodes.
   */
  private void matchAcrossNodes(Column column) {
    String name = column.name();
    List<List<Integer>> nodes = groups.histories();
    boolean namesParts = ColumnNames.isPart(name) || ColumnNames.isSerial(name);
    if (nodes.size() < 2 || !namesParts || TableOptions.has(options.axes(), name)) {
      return;
    }
    List<String> values = nodes.stream().flatMap(rows -> column.valuesIn(rows).stream()).toList();
    boolean several = values.size() > nodes.size();
    if (several && values.size() == Set.copyOf(values).size()) {
      matchedByOrder.add(column);
      labels.add(column);
      messages.accept(
          "no two nodes share a value of "
              + BadInputException.quote(name)
              + ", so they are matched by their order on each node, as the axis "
              + name
              + "_order, which counts from 0");
    }
  }

  private void decideIndex(Column column) {
    List<List<Integer>> histories = splitByAxes(groups.histories());
    if (groups.hasNodeOrTime()
        && (ColumnPatterns.recursInGroups(column, trials())
            || ColumnPatterns.recursInGroups(column, histories)
            || ColumnPatterns.cycles(column, histories))) {
      throw new BadInputException(
          "does "
              + BadInputException.quote(column.name())
              + " number parts, such as GPUs? If so, say --as-axis "
              + column.name()
              + "; if it only numbers repeats, which are averaged, say --ignore "
              + column.name());
    }
    leaveOut(column);
  }

  private void askAboutChosenNumbers() {
    if (numbers.size() + measurements.size() < 2) {
      return;
    }
    List<List<Integer>> trials = trials();
    List<List<Integer>> histories = splitByAxes(groups.histories());
    List<Column> suspects =
        numbers.stream()
            .filter(column -> !ColumnNames.isMeasurement(column.name()))
            .filter(column -> ColumnPatterns.spreadsWidely(column, trials))
            .toList();
    for (Column column : suspects) {
      if (ColumnPatterns.recursInGroups(column, trials)) {
        throw ask(column, "has the same values in most runs");
      }
    }
    for (Column column : numbers) {
      if (!ColumnNames.isMeasurement(column.name())
          && (ColumnPatterns.hasSameOrderInGroups(column, trials)
              || ColumnPatterns.hasSameOrderInGroups(column, histories)
              || ColumnPatterns.cycles(column, histories))) {
        throw ask(column, "has the same values in the same order again and again");
      }
    }
    // The weaker patterns count only before a measurement, where such a column usually stands.
    int last =
        Stream.concat(numbers.stream(), measurements.stream())
            .mapToInt(Column::index)
            .max()
            .orElse(0);
    for (Column column : suspects) {
      if (column.index() < last
          && column.hasOnlyWholeNumbers()
          && (ColumnPatterns.risesInGroups(column, trials, groups.hasNodeOrTime() ? 2 : 3)
              || ColumnPatterns.takesTurns(column, histories))) {
        throw ask(column, "has values that look chosen, not measured");
      }
    }
  }

  /** The groups of rows that would be averaged with the axes that are known so far. */
  List<List<Integer>> trials() {
    return splitByAxes(groups.sharingNodeAndTime());
  }

  private List<List<Integer>> splitByAxes(List<List<Integer>> wholes) {
    List<List<Integer>> parts = new ArrayList<>();
    for (List<Integer> rows : wholes) {
      parts.addAll(
          rows.stream()
              .collect(
                  Collectors.groupingBy(
                      row -> axes.stream().map(axis -> axis.cell(row)).toList(),
                      LinkedHashMap::new,
                      Collectors.toList()))
              .values());
    }
    return parts;
  }

  private void addAxis(Column column) {
    axes.add(column);
    messages.accept(
        "the column "
            + BadInputException.quote(column.name())
            + " identifies a row, so each of its values is a point of its own");
  }

  private void leaveOut(Column column) {
    messages.accept(
        "the column "
            + BadInputException.quote(column.heading())
            + " only numbers the rows, and is left out");
  }

  private static BadInputException askWhetherItNamesTests(String name) {
    return new BadInputException(
        "does "
            + BadInputException.quote(name)
            + " say what each row measured? If so, say --as-axis "
            + name
            + ", and its values are judged apart; if it only describes a run, say --as-label "
            + name);
  }

  private static BadInputException ask(Column column, String why) {
    String name = column.name();
    return new BadInputException(
        "the column "
            + BadInputException.quote(name)
            + " "
            + why
            + " ("
            + Formats.some(
                column.filled().stream().distinct().map(BadInputException::quote).toList(), 4, ", ")
            + "). If it identifies a row, say --as-axis "
            + name
            + "; if it is a measurement, say --better "
            + name
            + "=higher or =lower; or leave it out with --ignore "
            + name);
  }
}
