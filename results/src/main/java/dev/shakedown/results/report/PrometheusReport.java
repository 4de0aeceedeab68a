package dev.shakedown.results.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.summary.LatencyResult;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.ResultWarning;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes {@code metrics.prom}, for node_exporter's textfile collector. The samples have no
 * timestamps, because that collector refuses them.
 */
final class PrometheusReport {
  private static final String PREFIX = "shakedown_";

  /** A hunt's parameter may have any name. One of these gets a prefix. */
  private static final Set<String> RESERVED_LABELS =
      Set.of(
          "scenario",
          "emulated",
          "outcome",
          "latency",
          "statistic",
          "job",
          "instance",
          "le",
          "quantile");

  private record Gauge(String help, Map<Labels, Double> samples) {}

  private final Map<String, Gauge> gauges = new HashMap<>();

  private PrometheusReport() {}

  static String of(Summary summary) throws IOException {
    PrometheusReport report = new PrometheusReport();
    report.addRun(summary);
    report.addFindings(summary);
    summary.results().forEach(result -> report.addPoint(result, summary.emulated()));
    return report.text();
  }

  private void addRun(Summary summary) {
    Labels info =
        labels(
            "version", summary.version(),
            "host", summary.host(),
            "state", summary.state().toString(),
            "emulated", Boolean.toString(summary.emulated()));
    for (Map.Entry<String, String> label : summary.labels().entrySet()) {
      info = with(info, "label_" + safeName(label.getKey()), label.getValue());
    }
    add("run_info", "What ran, and where.", info, 1);
    for (Verdict verdict : Verdict.values()) {
      Labels labels = labels("verdict", verdict.toString());
      int value = verdict == summary.verdict() ? 1 : 0;
      add("verdict", "1 for the run's verdict, 0 for the others.", labels, value);
    }
    if (summary.ended() != null) {
      long seconds = Instant.parse(summary.ended()).getEpochSecond();
      add("run_end_timestamp_seconds", "When the run ended.", Labels.EMPTY, seconds);
    }
  }

  private void addFindings(Summary summary) {
    Map<Labels, Integer> counts = new HashMap<>();
    for (Finding finding : summary.findings()) {
      Labels labels =
          labels(
              "severity", finding.severity().toString(),
              "kind", finding.kind().toString(),
              "subject", finding.subject(),
              "allowed", Boolean.toString(finding.allowed()));
      counts.merge(labels, 1, Integer::sum);
    }
    counts.forEach((labels, count) -> add("findings", "What the run found wrong.", labels, count));

    if (!summary.conditions().untestedGpus().isEmpty()) {
      add(
          "no_gpu_tested",
          "1 if no trial ran on a GPU, though a scenario can use one.",
          Labels.EMPTY,
          1);
    }
    for (boolean required : List.of(false, true)) {
      add(
          "not_checked",
          "What the run did not test, or could not decide.",
          labels("required", Boolean.toString(required)),
          summary.notChecked().stream().filter(item -> item.required() == required).count());
    }
  }

  private void addPoint(PointResult result, boolean emulated) {
    Labels point = labels("scenario", result.scenario());
    for (Map.Entry<String, String> parameter : result.params().entrySet()) {
      point = with(point, labelOfParameter(parameter.getKey()), parameter.getValue());
    }
    if (emulated) {
      point = with(point, "emulated", "true");
    }
    boolean skipped = result.skipped() != null;
    add("skipped", "1 if the point could not run on this host.", point, skipped ? 1 : 0);
    if (!skipped) {
      addOutcomes(point, result);
      addMetrics(point, result);
      addLatencies(point, result);
    }
  }

  private void addOutcomes(Labels point, PointResult result) {
    add("passed", "1 if the point passed.", point, result.verdict() == Verdict.PASS ? 1 : 0);
    for (Outcome outcome : Outcome.values()) {
      Labels labels = with(point, "outcome", outcome.toString());
      add("trials", "Trials by outcome.", labels, result.count(outcome));
    }
    for (ResultWarning warning : result.flags()) {
      Labels labels = with(point, "flag", warning.kind().toString());
      add("flagged_trials", "Trials whose measurements have a warning.", labels, warning.trials());
    }
    if (result.ports() != null) {
      String help = "The largest share of the ephemeral ports that was in use.";
      add("peak_port_share", help, point, result.ports().share());
    }
    addRate(Limit.HANG_RATE, "hung", point, result.hangRate());
    addRate(Limit.FAILURE_RATE, "failed in any way", point, result.failureRate());
  }

  private void addRate(String name, String verb, Labels point, @Nullable Rate rate) {
    if (rate != null) {
      add(name, "The share of trials that " + verb + ".", point, rate.value());
      add(name + "_high", "The upper end of the rate's exact 95% interval.", point, rate.high());
    }
  }

  private void addMetrics(Labels point, PointResult result) {
    for (Map.Entry<MetricKey, PointResult.MetricResult> metric : result.allMetrics().entrySet()) {
      Subject subject = metric.getKey().subject();
      Labels labels = subject == null ? point : with(point, "subject", subject.toString());
      String name = safeName(metric.getKey().name());
      double value = metric.getValue().estimate().value();
      if (metric.getValue().unit().equals(Formats.NANOS)) { // Prometheus uses base units.
        name = name.replaceFirst("(_ns)?$", "_seconds");
        value /= 1e9;
      }
      // An imported metric may have any name, even "trials" or that of another once it is safe.
      while (has(name, labels)) {
        name += "_";
      }
      add(name, "The mean over trials.", labels, value);
    }
  }

  private void addLatencies(Labels point, PointResult result) {
    for (Map.Entry<String, LatencyResult> latency : result.latencies().entrySet()) {
      Labels ofLatency = with(point, "latency", latency.getKey());
      for (Statistic statistic : Statistic.values()) {
        Double nanos = statistic.of(latency.getValue().histogram());
        if (nanos != null) {
          Labels labels = with(ofLatency, "statistic", statistic.key());
          add("latency_seconds", "A statistic of the samples of all trials.", labels, nanos / 1e9);
        }
      }
    }
  }

  private boolean has(String name, Labels labels) {
    Gauge gauge = gauges.get(name);
    return gauge != null && gauge.samples.containsKey(labels);
  }

  /** The format allows one sample for each set of labels, so the first one stays. */
  private void add(String name, String help, Labels labels, Number value) {
    Gauge gauge = gauges.computeIfAbsent(name, key -> new Gauge(help, new HashMap<>()));
    gauge.samples.putIfAbsent(labels, value.doubleValue());
  }

  private String text() throws IOException {
    MetricSnapshots.Builder snapshots = MetricSnapshots.builder();
    gauges.forEach(
        (name, gauge) -> {
          List<GaugeDataPointSnapshot> samples = new ArrayList<>();
          gauge.samples.forEach(
              (labels, value) -> samples.add(new GaugeDataPointSnapshot(value, labels, null)));
          snapshots.metricSnapshot(
              new GaugeSnapshot(new MetricMetadata(PREFIX + name, gauge.help), samples));
        });
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrometheusTextFormatWriter.create().write(text, snapshots.build());
    return text.toString(UTF_8);
  }

  private static Labels labels(String... namesAndValues) {
    Labels labels = Labels.EMPTY;
    for (int i = 0; i < namesAndValues.length; i += 2) {
      labels = with(labels, namesAndValues[i], namesAndValues[i + 1]);
    }
    return labels;
  }

  /** Adds a label. Its name grows until it is unique, since a.b and a-b have the same safe name. */
  private static Labels with(Labels labels, String name, String value) {
    String unique = name;
    while (labels.contains(unique)) {
      unique += "_";
    }
    // The format has an escape for a line feed, but none for any other control character.
    String printable = Stream.of(value.split("\n", -1)).map(Formats::line).collect(joining("\n"));
    return labels.add(unique, printable);
  }

  /** A label must not be empty, or begin with a digit or with two underscores. */
  private static String labelOfParameter(String parameter) {
    String name = safeName(parameter);
    boolean usable = name.matches("(?!__)\\D.*") && !RESERVED_LABELS.contains(name);
    return usable ? name : "param_" + name;
  }

  private static String safeName(String text) {
    return text.replaceAll("\\W", "_");
  }
}
