package dev.shakedown.results.report;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.folder.Csv;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.stats.Estimate;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code summary.csv}: one figure in each row, so that the columns never change. */
final class CsvReport {
  private final StringBuilder rows =
      new StringBuilder(
          Csv.row(
              "scenario",
              "params",
              "verdict",
              "skipped",
              "emulated",
              "trials",
              "metric",
              "value",
              "low",
              "high",
              "unit"));
  private final boolean emulated;

  private CsvReport(boolean emulated) {
    this.emulated = emulated;
  }

  static String of(Summary summary) {
    CsvReport report = new CsvReport(summary.emulated());
    summary.results().forEach(report::add);
    summary.conditions().found().forEach(report::add);
    summary.conditions().notChecked().stream().filter(NotChecked::required).forEach(report::add);
    return report.rows.toString();
  }

  /** It belongs to no point, so its subject stands where a point's settings would. */
  private void add(Finding finding) {
    String name = (finding.allowed() ? "allowed." : "finding.") + finding.kind();
    Verdict verdict = finding.fails() ? Verdict.FAIL : Verdict.PASS;
    rows.append(
        Csv.row(
            "",
            "subject=" + finding.subject(),
            verdict,
            null,
            emulated,
            0,
            name,
            1,
            null,
            null,
            ""));
  }

  private void add(NotChecked item) {
    String why = item.what() + ": " + item.why();
    rows.append(
        Csv.row("", "", Verdict.INCONCLUSIVE, why, emulated, 0, "not_checked", 1, null, null, ""));
  }

  private void add(PointResult result) {
    add(result, Limit.HANG_RATE, result.hangRate());
    add(result, Limit.FAILURE_RATE, result.failureRate());
    Optional.ofNullable(result.ports())
        .ifPresent(
            ports -> add(result, "peak_port_share", ports.share(), null, null, Metric.SHARE));
    result
        .flags()
        .forEach(
            warning ->
                add(result, "flagged." + warning.kind(), warning.trials(), null, null, "trials"));
    result
        .allMetrics()
        .forEach(
            (key, metric) -> {
              Estimate mean = metric.estimate();
              add(result, key.toString(), mean.value(), mean.low(), mean.high(), metric.unit());
            });
    result
        .latencies()
        .forEach(
            (name, latency) -> {
              add(result, name + ".count", latency.histogram().getTotalCount(), null, null, "");
              for (Statistic statistic : Statistic.values()) {
                add(
                    result,
                    name + "." + statistic.key(),
                    statistic.of(latency.histogram()),
                    null,
                    null,
                    Formats.NANOS);
              }
            });
  }

  private void add(PointResult result, String name, @Nullable Rate rate) {
    if (rate == null) {
      add(result, name, null, null, null, Metric.SHARE);
    } else {
      add(result, name, rate.value(), rate.low(), rate.high(), Metric.SHARE);
    }
  }

  private void add(
      PointResult result,
      String name,
      @Nullable Number value,
      @Nullable Double low,
      @Nullable Double high,
      String unit) {
    rows.append(
        Csv.row(
            result.scenario(),
            Point.format(result.params()),
            result.verdict(),
            result.skipped(),
            emulated,
            result.trials(),
            name,
            value,
            low,
            high,
            unit));
  }
}
