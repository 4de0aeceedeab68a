package dev.shakedown.results.imports.table;

import static dev.shakedown.results.text.BadInputException.quote;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides whether each column of a table is a parameter, which says what a row measured; a label,
 * which only describes the row; or a metric. The user's options count first, then the headings, and
 * then the values. If a column's role is still unclear, the table is refused with a question.
 */
final class ColumnRoles {
  /** Matches a cell such as "GPU0", "cuda:1" or "mlx5_2". */
  private static final Pattern NUMBERED_PART =
      Pattern.compile(
          "(?i)(?:gpu|cuda|dev|device|rank|cpu|core|socket|slot|port|nic|mlx\\d_)[ :#_-]?\\d{1,3}");

  private static final int MAX_EXAMPLES = 4;

  final List<Column> axes = new ArrayList<>();
  final List<Column> labels = new ArrayList<>();
  final List<Column> metrics = new ArrayList<>();

  /** No two nodes share a value of these parameters, so their rows are matched by order instead. */
  final List<Column> matchedByOrder = new ArrayList<>();

  private final RowGroups groups;
  private final TableOptions options;
  private final Consumer<String> warnings;

  // These lists hold the columns whose headings do not settle their roles.
  private final List<Column> texts = new ArrayList<>();
  private final List<Column> numbers = new ArrayList<>();
  private final List<Column> indices = new ArrayList<>();
  private final List<Column> settings = new ArrayList<>();

  ColumnRoles(
      Collection<Column> columns,
      RowGroups groups,
      TableOptions options,
      Consumer<String> warnings) {
    this.groups = groups;
    this.options = options;
    this.warnings = warnings;
    columns.forEach(this::classifyByHeading);
    // If a table's only numbers are sizes, for example, then sizes are what it measured.
    boolean hasOnlyOneSetting = numbers.isEmpty() && metrics.isEmpty() && settings.size() == 1;
    if (hasOnlyOneSetting && !ColumnNames.isPart(settings.get(0).name())) {
      numbers.add(settings.remove(0));
    }
    settings.forEach(this::decideSetting);
    // Descriptions come last, so that they become parameters only if no other text separates the
    // rows.
    texts.sort(Comparator.comparing(text -> ColumnNames.describesRun(text.name())));
    texts.forEach(this::decideText);
    indices.forEach(this::decideIndex);
    axes.forEach(this::matchByOrderIfNeeded);
    refuseNumbersThatMayBeAxes();
    metrics.addAll(numbers);
    for (List<Column> role : List.of(axes, labels, metrics)) {
      role.sort(Comparator.comparingInt(Column::index));
    }
  }

  private void classifyByHeading(Column column) {
    String name = column.name();
    if (options.isAxis(name)) {
      axes.add(column);
    } else if (options.isLabel(name)) {
      labels.add(column);
    } else if (options.isMetric(name)) {
      metrics.add(column);
    } else if (ColumnNames.isRepeatCounter(name) && column.hasOnlyIntegers()) {
      warnIgnored(column);
    } else if (name.isEmpty()) {
      throw new BadInputException("column " + (column.index() + 1) + " has no heading");
    } else if (ColumnNames.isIndex(name) && column.hasOnlyIntegers()) {
      indices.add(column);
    } else if (ColumnNames.namesTest(name) && !column.hasFractions()) {
      decideTestName(column);
    } else if (column.isText() || ColumnNames.isVersion(name) || RowStatus.isExitCode(name)) {
      texts.add(column);
    } else if ((ColumnNames.isPart(name) || ColumnNames.isSetting(name))
        && !column.hasFractions()) {
      settings.add(column);
    } else {
      numbers.add(column);
    }
  }

  /** A name that is new in every run may name the run, and not the test. */
  private void decideTestName(Column column) {
    int runs = groups.byNodeAndTime().size();
    if (ColumnNames.mayNameRun(column.name())
        && runs > 2
        && runs == column.table().rows().size()
        && runs == column.cells().distinct().count()) {
      throw askAxisOrLabel(column);
    }
    addAxis(column);
  }

  private void decideSetting(Column column) {
    List<List<Integer>> nodes = groups.byNode();
    if (column.name().equals("slot") && nodes.size() > 2 && column.countVaryingIn(nodes) == 0) {
      texts.add(column); // This slot is the node's own place in its rack.
      return;
    }
    // A size that is new in most runs was more likely measured than chosen.
    List<List<Integer>> runs = groups.byNodeAndTime();
    long values = column.cells().distinct().count();
    if (runs.size() > 2 && column.countVaryingIn(runs) == 0 && 2 * values > runs.size() + 1) {
      throw askAxisOrMetric(column, "has a different value in most runs");
    }
    addAxis(column);
  }

  private void decideText(Column column) {
    String name = column.name();
    boolean isStatus = RowStatus.isStatus(name);
    boolean isDescription = isStatus || ColumnNames.describesRun(name);
    boolean separatesRows =
        groups.hasNodeOrTime() && !isStatus && column.countVaryingIn(repeats()) > 0;
    if (separatesRows
        || identifiesPartsTestedInTurn(column)
        || (!isDescription && (hasOnlyNumberedParts(column) || ColumnNames.isSetting(name)))) {
      addAxis(column);
    } else if (!isStatus && mayNameTests(column)) {
      throw askAxisOrLabel(column);
    } else {
      labels.add(column);
      String hint = isDescription ? "" : "; to judge its values separately, add --as-axis " + name;
      warnings.accept("the column " + quote(name) + " is read as a label" + hint);
    }
  }

  private static boolean hasOnlyNumberedParts(Column column) {
    List<String> values = column.values();
    return !values.isEmpty() && values.stream().allMatch(NUMBERED_PART.asMatchPredicate());
  }

  /** A label such as a version changes now and then, but the names of tests keep coming back. */
  private boolean mayNameTests(Column column) {
    if (ColumnNames.isRemark(column.name())) {
      return false;
    }
    List<List<Integer>> histories = histories();
    boolean nothingIdentifiesRuns =
        !groups.hasNodeOrTime()
            && labels.isEmpty()
            && texts.stream().noneMatch(text -> ColumnNames.describesRun(text.name()));
    return ColumnPatterns.alternates(column, histories)
        || (nothingIdentifiesRuns && column.countVaryingIn(histories) > 0);
  }

  /** Parts that were tested one after another must not be taken for repeated tests of one part. */
  private boolean identifiesPartsTestedInTurn(Column column) {
    if (!ColumnNames.isSerial(column.name())) {
      return false;
    }
    List<List<Integer>> histories = histories();
    return histories.size() > 1 && 2 * column.countVaryingIn(histories) > histories.size();
  }

  /**
   * Serial numbers, and ranks that are counted across a whole job, match nothing on other nodes.
   */
  private void matchByOrderIfNeeded(Column column) {
    String name = column.name();
    List<List<Integer>> nodes = groups.byNode();
    boolean identifiesParts = ColumnNames.isPart(name) || ColumnNames.isSerial(name);
    if (nodes.size() < 2 || !identifiesParts || options.isAxis(name)) {
      return;
    }
    List<String> values = nodes.stream().flatMap(rows -> column.distinctIn(rows).stream()).toList();
    if (values.size() > nodes.size() && values.size() == Set.copyOf(values).size()) {
      matchedByOrder.add(column);
      labels.add(column);
      warnings.accept(
          "no two nodes share a value of "
              + quote(name)
              + ", so rows are matched by their order on each node; the parameter "
              + name
              + "_order gives that order, starting at 0");
    }
  }

  private void decideIndex(Column column) {
    List<List<Integer>> histories = histories();
    if (groups.hasNodeOrTime()
        && (ColumnPatterns.hasSameValuesInGroups(column, repeats())
            || ColumnPatterns.hasSameValuesInGroups(column, histories)
            || ColumnPatterns.cycles(column, histories))) {
      throw new BadInputException(
          """
          the role of the column %1$s is unclear. If it identifies parts such as GPUs, add \
          --as-axis %2$s. If it only counts repeats, which are averaged, add --ignore %2$s\
          """
              .formatted(quote(column.name()), column.name()));
    }
    warnIgnored(column);
  }

  /** A parameter that was taken for a metric would have its different points averaged together. */
  private void refuseNumbersThatMayBeAxes() {
    if (numbers.size() + metrics.size() < 2) {
      return;
    }
    List<List<Integer>> repeats = repeats();
    List<List<Integer>> histories = histories();
    List<Column> unknown =
        numbers.stream().filter(column -> !ColumnNames.isMetric(column.name())).toList();
    List<Column> widelySpread =
        unknown.stream().filter(column -> ColumnPatterns.spreadsWidely(column, repeats)).toList();
    for (Column column : widelySpread) {
      if (ColumnPatterns.hasSameValuesInGroups(column, repeats)) {
        throw askAxisOrMetric(column, "has the same values in most runs");
      }
    }
    for (Column column : unknown) {
      if (ColumnPatterns.hasSameOrderInGroups(column, repeats)
          || ColumnPatterns.hasSameOrderInGroups(column, histories)
          || ColumnPatterns.cycles(column, histories)) {
        throw askAxisOrMetric(column, "keeps repeating the same values in the same order");
      }
    }
    // The weaker patterns count only to the left of a metric, where a parameter usually stands.
    for (Column column : widelySpread) {
      boolean isLeftOfMetric =
          Stream.concat(numbers.stream(), metrics.stream())
              .anyMatch(other -> other.index() > column.index());
      if (isLeftOfMetric
          && column.hasOnlyIntegers()
          && (ColumnPatterns.risesInGroups(column, repeats, groups.hasNodeOrTime() ? 2 : 3)
              || ColumnPatterns.alternates(column, histories))) {
        throw askAxisOrMetric(column, "has values that look more like settings than measurements");
      }
    }
  }

  /**
   * Returns the groups of rows that would be averaged, given the parameters that are known so far.
   */
  List<List<Integer>> repeats() {
    return splitByAxes(groups.byNodeAndTime());
  }

  /** Returns the rows of each point on each node, in the order of their times. */
  private List<List<Integer>> histories() {
    return splitByAxes(groups.byNode());
  }

  private List<List<Integer>> splitByAxes(List<List<Integer>> rowGroups) {
    List<List<Integer>> parts = new ArrayList<>();
    for (List<Integer> rows : rowGroups) {
      Map<List<String>, List<Integer>> rowsByPoint = new LinkedHashMap<>();
      for (int row : rows) {
        List<String> point = axes.stream().map(axis -> axis.cell(row)).toList();
        rowsByPoint.computeIfAbsent(point, key -> new ArrayList<>()).add(row);
      }
      parts.addAll(rowsByPoint.values());
    }
    return parts;
  }

  private void addAxis(Column column) {
    axes.add(column);
    warnings.accept(
        "the column %s is read as a parameter, so each of its values is judged separately"
            .formatted(quote(column.name())));
  }

  private void warnIgnored(Column column) {
    warnings.accept(
        "the column " + quote(column.heading()) + " only numbers the rows, so it is ignored");
  }

  private static BadInputException askAxisOrLabel(Column column) {
    return new BadInputException(
        """
        the role of the column %1$s is unclear. If it says what each row measured, add \
        --as-axis %2$s to judge its values separately. If it only describes a run, add \
        --as-label %2$s\
        """
            .formatted(quote(column.name()), column.name()));
  }

  private static BadInputException askAxisOrMetric(Column column, String observation) {
    List<String> values = column.values().stream().distinct().map(value -> quote(value)).toList();
    String examples = Formats.firstFew(values, MAX_EXAMPLES, ", ");
    return new BadInputException(
        """
        the role of the column %1$s is unclear, because it %3$s (%4$s). If it is a parameter, add \
        --as-axis %2$s. If it is a metric, add --better %2$s=higher or --better %2$s=lower. To \
        leave it out, add --ignore %2$s\
        """
            .formatted(quote(column.name()), column.name(), observation, examples));
  }
}
