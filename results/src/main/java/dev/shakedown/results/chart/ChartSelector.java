package dev.shakedown.results.chart;

import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Link;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.summary.LatencyResult;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ScenarioResults;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.HdrHistogram.Histogram;

/** Chooses a scenario's charts from what it measured and which of its axes were swept. */
final class ChartSelector {
  /** Of one quantity. The table and summary.csv always hold every point. */
  private static final int MAX_PANELS = 12;

  private final ScenarioResults section;
  private final List<Supplier<Chart>> figures = new ArrayList<>();
  private boolean omitsPoints;

  ChartSelector(ScenarioResults section) {
    this.section = section;
  }

  /** Each is laid out when asked for, so that one that fails costs no other. */
  List<Supplier<Chart>> all() {
    ScenarioInfo scenario = section.scenario();
    if (section.showsHangs()
        && section.results().size() > 1
        && scenario.axes().keySet().containsAll(List.of(HeatMap.ROW_AXIS, HeatMap.COLUMN_AXIS))) {
      addPanels(
          "heat_map",
          List.copyOf(HeatMap.rows(section).entrySet()),
          HeatMap.MAX_ROWS,
          (name, rows) -> HeatMap.of(name, section, rows));
    }
    List<PointResult> surveys =
        section.results().stream().filter(result -> !result.links().isEmpty()).toList();
    for (Metric metric : List.of(Link.BANDWIDTH, Link.LATENCY)) {
      addPanels(
          "links-" + metric.name(),
          surveys,
          1,
          (name, one) ->
              LinkMap.of(
                  name,
                  (scenario.name()
                          + " "
                          + scenario.label(one.get(0).params(), section.varyingAxes()))
                      .strip(),
                  one.get(0).links(),
                  metric));
    }
    if (section.showsHangs()) {
      addRows(Quantity.hangRate());
    }
    if (section.showsFailures()) {
      addRows(Quantity.failureRate());
    }
    Optional<String> swept = sweptAxis();
    for (Metric metric : scenario.metrics()) {
      if (metric.charted() && swept.isPresent()) {
        addLines(Quantity.of(metric), swept.get());
      } else if (metric.charted() && section.results().size() > 1) {
        addRows(Quantity.of(metric));
      }
    }
    if (section.showsPorts()) {
      swept.ifPresent(
          axis -> {
            addLines(Quantity.peak(PortField.IN_USE, "ephemeral ports in use"), axis);
            addLines(Quantity.peak(PortField.LISTENING, "listening ports"), axis);
          });
      List<PortSample> moments = SocketChart.samplesOf(section);
      if (moments.size() > 1) {
        figures.add(() -> SocketChart.of(section, moments));
      }
    }
    for (Latency latency : scenario.latencies().stream().map(Latency::whole).distinct().toList()) {
      List<Latency> stages =
          scenario.latencies().stream().filter(each -> each.whole().equals(latency)).toList();
      swept.ifPresent(axis -> stages.forEach(stage -> addLines(Quantity.of(stage), axis)));
      percentileGroups(swept)
          .forEach((suffix, results) -> addPercentiles(latency, stages, suffix, results));
    }
    return figures;
  }

  /** Whether {@link #all} found too many points to chart them all. */
  boolean omitsPoints() {
    return omitsPoints;
  }

  /**
   * The axis that has a knee or drives a resource to its limit, or else the numeric one with most
   * values.
   */
  private Optional<String> sweptAxis() {
    Comparator<String> preferred =
        Comparator.comparing(
                (String axis) ->
                    axis.equals(
                        section.knees().isEmpty()
                            ? section.scenario().exhaustedBy()
                            : HuntSpec.CONCURRENCY))
            .thenComparingLong(
                axis ->
                    section.results().stream()
                        .map(result -> result.params().get(axis))
                        .distinct()
                        .count());
    return section.varyingAxes().stream()
        .filter(axis -> section.scenario().kindOf(axis).isNumeric())
        .filter(
            axis ->
                section.results().stream().allMatch(result -> result.params().containsKey(axis)))
        .max(preferred);
  }

  private void addRows(Quantity quantity) {
    List<PointResult> results = section.results().stream().filter(quantity::isIn).toList();
    addPanels(
        quantity.name(),
        results,
        IntervalChart.MAX_ROWS,
        (name, rows) -> IntervalChart.rows(name, section, quantity, rows));
  }

  private void addLines(Quantity quantity, String axis) {
    List<String> others =
        section.varyingAxes().stream().filter(other -> !other.equals(axis)).toList();
    Map<String, List<PointResult>> lines =
        section.results().stream()
            .filter(quantity::isIn)
            .collect(
                Collectors.groupingBy(
                    result -> section.label(result, others),
                    LinkedHashMap::new,
                    Collectors.toList()));
    addSeries(
        quantity.name() + "-by-" + axis,
        lines,
        (name, some) -> IntervalChart.lines(name, section, quantity, axis, some));
  }

  /** Curves that are too many for one chart are best compared at one value of the swept axis. */
  private Map<String, List<PointResult>> percentileGroups(Optional<String> swept) {
    Map<String, List<PointResult>> groups =
        section.results().stream()
            .collect(
                Collectors.groupingBy(
                    result -> swept.map(axis -> "-" + result.params().get(axis)).orElse(""),
                    LinkedHashMap::new,
                    Collectors.toList()));
    boolean helps =
        section.results().size() > Theme.MAX_SERIES
            && groups.size() <= MAX_PANELS
            && groups.values().stream()
                .allMatch(group -> group.size() > 2 && group.size() <= Theme.MAX_SERIES);
    return helps ? groups : Map.of("", section.results());
  }

  private void addPercentiles(
      Latency latency, List<Latency> stages, String suffix, List<PointResult> results) {
    Map<String, Histogram> curves = new LinkedHashMap<>();
    for (PointResult result : results) {
      for (Latency stage : stages) {
        LatencyResult found = result.latencies().get(stage.name());
        String label =
            (stages.size() > 1 && section.varyingAxes().isEmpty()
                    ? latency.title()
                    : section.label(result))
                + stage.title().substring(latency.title().length());
        if (found != null && found.histogram().getTotalCount() > 1) {
          curves.put(label, found.histogram());
        }
      }
    }
    addSeries(
        latency.name() + "-percentiles" + suffix,
        curves,
        (name, some) -> PercentileChart.of(name, section.scenario().name(), latency, some));
  }

  private <T> void addSeries(
      String stem, Map<String, T> series, BiFunction<String, Map<String, T>, Chart> draw) {
    addPanels(
        stem,
        List.copyOf(series.entrySet()),
        Theme.MAX_SERIES,
        (name, entries) -> {
          Map<String, T> some = new LinkedHashMap<>();
          entries.forEach(entry -> some.put(entry.getKey(), entry.getValue()));
          return draw.apply(name, some);
        });
  }

  /** Shares the items evenly among as few charts as can hold them. */
  private <T> void addPanels(
      String stem, List<T> items, int most, BiFunction<String, List<T>, Chart> draw) {
    int panels = (items.size() + most - 1) / most;
    omitsPoints |= panels > MAX_PANELS;
    for (int panel = 0; panel < Math.min(panels, MAX_PANELS); panel++) {
      List<T> some =
          items.subList(panel * items.size() / panels, (panel + 1) * items.size() / panels);
      String name = section.scenario().name() + "-" + stem + (panels == 1 ? "" : "-" + (panel + 1));
      figures.add(() -> draw.apply(name.replaceAll("[^\\w.-]", "_"), some));
    }
  }
}
