package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Estimate;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.summary.LatencyResult;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A scenario's figures as text, the same in the terminal, in Markdown and in HTML.
 *
 * @param wordColumns how many columns at the left hold words; the rest hold figures
 */
public record Table(List<String> headings, int wordColumns, List<Row> rows) {
  /** What the columns mean, for the foot of a report. */
  public static final String KEY =
      "A figure with ± is a mean over trials, with its 95% interval. A rate has its exact 95%"
          + " interval in brackets. Percentiles are of all trials merged; a dash means too few"
          + " samples.";

  /** The marks of a check that failed, and of one that is inconclusive. */
  public static final String FAILED = "✗";

  public static final String OPEN = "?";

  private static final String MISSING = "-";
  private static final String TIME = "time";
  private static final int MAX_METRICS_BESIDE_TIMES = 4;
  private static final List<Statistic> STATISTICS =
      List.of(Statistic.P50, Statistic.P99, Statistic.P999, Statistic.MAX);

  /** A result with several latencies has a row for each, and only the first names the result. */
  public record Row(List<String> cells, boolean failed) {}

  /** Many metrics beside several latencies would be too wide, and make two tables. */
  public static List<Table> of(ScenarioResults section) {
    Table whole = whole(section);
    int times = whole.headings.indexOf(TIME);
    if (section.scenario().latencies().size() < 2
        || section.scenario().metrics().size() <= MAX_METRICS_BESIDE_TIMES) {
      return List.of(whole);
    }
    Table figures = whole.columns(column -> column < times);
    return List.of(
        new Table(
            figures.headings,
            figures.wordColumns,
            figures.rows.stream().filter(row -> !String.join("", row.cells()).isEmpty()).toList()),
        whole.columns(column -> column < whole.wordColumns || column >= times));
  }

  private static Table whole(ScenarioResults section) {
    ScenarioInfo scenario = section.scenario();
    List<String> headings = new ArrayList<>(section.varying());
    headings.add("trials");
    int wordColumns = headings.size();
    if (section.showsHangs()) {
      headings.add("hang rate");
    }
    boolean failures = section.showsFailures();
    if (failures) {
      headings.add("failure rate");
    }
    scenario.metrics().forEach(metric -> headings.add(metric.title()));
    if (section.showsShareOfPeak()) {
      headings.add("of peak");
    }
    boolean ports = section.showsPorts();
    if (ports) {
      headings.add("ephemeral ports");
    }
    int leading = headings.size();
    boolean several = scenario.latencies().size() > 1;
    if (several) {
      headings.add(TIME);
    }
    if (!scenario.latencies().isEmpty()) {
      STATISTICS.forEach(
          statistic ->
              headings.add(
                  (several || statistic != Statistic.P50
                          ? ""
                          : scenario.latencies().get(0).title() + " ")
                      + statistic.title()));
    }

    List<Row> rows = new ArrayList<>();
    for (PointResult result : section.results()) {
      for (int i = 0; i < Math.max(1, scenario.latencies().size()); i++) {
        List<String> cells =
            new ArrayList<>(
                i == 0
                    ? leadingCells(section, result, failures, ports)
                    : Collections.nCopies(leading, ""));
        if (i < scenario.latencies().size()) {
          cells.addAll(latencyCells(result, scenario.latencies().get(i), several));
        }
        rows.add(new Row(cells, result.verdict() == Verdict.FAIL));
      }
    }
    return new Table(headings, wordColumns, rows).withoutEmptyTails();
  }

  /** Drops the columns of percentiles that no row has samples enough for. */
  private Table withoutEmptyTails() {
    Set<String> tails = Set.of(Statistic.P99.title(), Statistic.P999.title());
    return columns(
        column ->
            !tails.contains(headings.get(column))
                || rows.stream().anyMatch(row -> !row.cells().get(column).equals(MISSING)));
  }

  private Table columns(IntPredicate wanted) {
    int[] kept = IntStream.range(0, headings.size()).filter(wanted).toArray();
    UnaryOperator<List<String>> keep = cells -> Arrays.stream(kept).mapToObj(cells::get).toList();
    return new Table(
        keep.apply(headings),
        wordColumns,
        rows.stream().map(row -> new Row(keep.apply(row.cells()), row.failed())).toList());
  }

  /**
   * The classes of a cell on a page. One that ends in a verdict, or in its mark, takes that colour.
   */
  public @Nullable String styleOf(Row row, int column) {
    String cell = row.cells().get(column);
    String tone =
        cell.endsWith(" " + FAILED) || cell.equals("fail") || cell.equals("regressed")
            ? "fail toned"
            : cell.endsWith(OPEN) || cell.equals("inconclusive")
                ? "inconclusive toned"
                : cell.equals("improved") ? "pass toned" : "";
    String style = ((column < wordColumns ? "words " : "") + tone).strip();
    return style.isEmpty() ? null : style;
  }

  private static List<String> leadingCells(
      ScenarioResults section, PointResult result, boolean failures, boolean ports) {
    List<String> cells = new ArrayList<>();
    for (String axis : section.varying()) {
      cells.add(
          Optional.ofNullable(result.params().get(axis))
              .map(section.scenario().kindOf(axis)::display)
              .orElse(MISSING));
    }
    cells.add(
        Formats.tally(result.outcomes())
            + result.flags().stream()
                .map(warning -> " (" + warning.trials() + " " + warning.kind() + ")")
                .collect(joining()));
    if (section.showsHangs()) {
      cells.add(rate(result.hangRate()));
    }
    if (failures) {
      cells.add(rate(result.failureRate()));
    }
    section
        .scenario()
        .metrics()
        .forEach(metric -> cells.add(mean(result.metrics().get(metric.name()))));
    if (section.showsShareOfPeak()) {
      cells.add(result.shareOfPeak() == null ? MISSING : percent(result.shareOfPeak()));
    }
    if (ports) {
      cells.add(
          Optional.ofNullable(result.ports())
              .map(use -> use.peak(PortField.IN_USE) + " (" + Math.round(100 * use.share()) + "%)")
              .orElse(MISSING));
    }
    return cells;
  }

  private static List<String> latencyCells(PointResult result, Latency latency, boolean titled) {
    List<String> cells = new ArrayList<>(titled ? List.of(latency.title()) : List.of());
    LatencyResult found = result.latencies().get(latency.name());
    for (Statistic statistic : STATISTICS) {
      Double nanos = found == null ? null : statistic.of(found.histogram());
      cells.add(nanos == null ? MISSING : Formats.figure(nanos, Formats.NANOS));
    }
    return cells;
  }

  /** Such as {@code 1.5% [0.31%, 4.32%]}. */
  public static String rate(@Nullable Rate rate) {
    return rate == null
        ? MISSING
        : percent(rate.value()) + " [" + percent(rate.low()) + ", " + percent(rate.high()) + "]";
  }

  private static String mean(PointResult.@Nullable MetricResult metric) {
    if (metric == null) {
      return MISSING;
    }
    Estimate estimate = metric.estimate();
    String value = Formats.figure(estimate.value(), metric.unit());
    if (estimate.low() == null
        || estimate.high() == null
        || estimate.low().equals(estimate.high())) {
      return value;
    }
    double half = Math.max(estimate.high() - estimate.value(), estimate.value() - estimate.low());
    // Beside a percentage, a relative error would be read as points.
    double spread = 100 * (metric.unit().equals(Metric.SHARE) ? half : half / estimate.value());
    return value + String.format(Locale.ROOT, spread < 9.95 ? " ±%.1f%%" : " ±%.0f%%", spread);
  }

  private static String percent(double share) {
    return Formats.figure(share, Metric.SHARE);
  }
}
