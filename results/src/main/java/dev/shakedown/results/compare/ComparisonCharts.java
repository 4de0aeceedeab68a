package dev.shakedown.results.compare;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.chart.ChartSet;
import dev.shakedown.results.chart.VerdictCharts;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.Statistic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Chooses the charts of a comparison: the change in each metric, the hang rates and the latency
 * distributions.
 */
final class ComparisonCharts {
  private static final int MAX_DISTRIBUTIONS = 12;

  private final ComparisonResult comparison;
  private final List<ComparisonRow> rows;
  private final PointLabels labels;
  private final Map<String, List<RunDigest>> baseRuns;
  private final Map<String, List<RunDigest>> nextRuns;

  /** The rows come with the worst first, since a chart may have room for only some of them. */
  ComparisonCharts(ComparisonResult comparison, List<ComparisonRow> rows, PointLabels labels) {
    this.comparison = comparison;
    this.rows = rows;
    this.labels = labels;
    this.baseRuns = comparison.base().byNode();
    this.nextRuns = comparison.next().byNode();
  }

  ChartSet draw(Path folder) {
    VerdictCharts charts = new VerdictCharts("compare");
    charts.addRatios(comparison.margin(), changes());
    charts.addHangRates(hangRates());
    addDistributions(charts);
    return charts.draw(comparison.emulated(), folder);
  }

  private List<VerdictCharts.Bar> changes() {
    List<VerdictCharts.Bar> bars = new ArrayList<>();
    for (ComparisonRow row : rows) {
      Double ratio = row.ratio();
      if (row.decisive() && !row.isRate() && ratio != null) {
        double low = Objects.requireNonNullElse(row.low(), ratio);
        double high = Objects.requireNonNullElse(row.high(), ratio);
        bars.add(
            new VerdictCharts.Bar(
                RowText.name(row, labels),
                row.verdict().asVerdict,
                worsening(row, ratio),
                worsening(row, low),
                worsening(row, high)));
      }
    }
    return bars;
  }

  private static double worsening(ComparisonRow row, double ratio) {
    return row.worseSign() * (ratio - 1);
  }

  private Map<String, List<Rate>> hangRates() {
    List<ComparisonRow> hangRows =
        rows.stream()
            .filter(row -> row.metric().equals(Limit.HANG_RATE) && row.next() != null)
            .sorted(Comparator.comparing(ComparisonRow::verdict))
            .toList();
    Map<String, List<Rate>> rates = new LinkedHashMap<>();
    for (ComparisonRow row : hangRows) {
      Rate base = requireNonNull(ComparisonSide.of(baseRuns, row.pointKey()).rate(Limit.HANG_RATE));
      Rate next = requireNonNull(ComparisonSide.of(nextRuns, row.pointKey()).rate(Limit.HANG_RATE));
      rates.put(labels.of(row.pointKey()), List.of(base, next));
    }
    return rates;
  }

  /** A latency's chart takes the place that the row of its median has. */
  private void addDistributions(VerdictCharts charts) {
    int added = 0;
    for (ComparisonRow row : rows) {
      ComparisonSide base = ComparisonSide.of(baseRuns, row.pointKey());
      for (String latency : base.latencies()) {
        boolean isItsMedian = row.metric().equals(Measure.of(latency, Statistic.P50).name());
        if (isItsMedian && row.next() != null) {
          ComparisonSide next = ComparisonSide.of(nextRuns, row.pointKey());
          charts.addPercentiles(
              labels.of(row.pointKey()), latency, base.histogram(latency), next.histogram(latency));
          added++;
        }
      }
      if (added == MAX_DISTRIBUTIONS) {
        return;
      }
    }
  }
}
