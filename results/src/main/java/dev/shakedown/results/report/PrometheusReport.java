package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.summary.PointResult;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** {@code metrics.prom}, for node_exporter's textfile collector, which refuses timestamps. */
final class PrometheusReport {
  private static final String PREFIX = "shakedown_";

  /** A hunt's axis may have any name, also one of these. */
  private static final Set<String> OWN_LABELS =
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

  /** The format wants the samples of a family together. */
  private final Map<String, StringBuilder> families = new LinkedHashMap<>();

  private PrometheusReport() {}

  static String of(Summary summary) {
    PrometheusReport report = new PrometheusReport();
    report.addRun(summary);
    report.addFindings(summary);
    summary.results().forEach(result -> report.addResult(result, summary.emulated()));
    return String.join("", report.families.values());
  }

  private void addRun(Summary summary) {
    Map<String, String> info = new LinkedHashMap<>();
    info.put("version", summary.version());
    info.put("host", summary.host());
    info.put("state", summary.state().toString());
    info.put("emulated", Boolean.toString(summary.emulated()));
    summary
        .labels()
        .forEach(
            (key, value) -> {
              String name = "label_" + name(key);
              while (info.containsKey(name)) { // a.b and a-b have the same name here
                name += "_";
              }
              info.put(name, value);
            });
    add("run_info", "What ran, and where.", info, 1);
    for (Verdict verdict : Verdict.values()) {
      add(
          "verdict",
          "1 for the run's verdict, 0 for the others.",
          Map.of("verdict", verdict.toString()),
          verdict == summary.verdict() ? 1 : 0);
    }
    if (summary.ended() != null) {
      add(
          "run_end_timestamp_seconds",
          "When the run ended.",
          Map.of(),
          Instant.parse(summary.ended()).getEpochSecond());
    }
  }

  private void addFindings(Summary summary) {
    Map<Map<String, String>, Long> counts = new LinkedHashMap<>();
    for (Finding finding : summary.findings()) {
      Map<String, String> labels = new LinkedHashMap<>();
      labels.put("severity", finding.severity().toString());
      labels.put("kind", finding.kind().toString());
      labels.put("subject", finding.subject());
      labels.put("allowed", Boolean.toString(finding.allowed()));
      counts.merge(labels, 1L, Long::sum);
    }
    counts.forEach((labels, count) -> add("findings", "What the run found wrong.", labels, count));
    summary.notChecked().stream()
        .collect(Collectors.partitioningBy(NotChecked::required, Collectors.counting()))
        .forEach(
            (required, count) ->
                add(
                    "not_checked",
                    "What the run did not test, or could not decide.",
                    Map.of("required", required.toString()),
                    count));
  }

  private void addResult(PointResult result, boolean emulated) {
    Map<String, String> point = new LinkedHashMap<>(Map.of("scenario", result.scenario()));
    result
        .params()
        .forEach(
            (axis, value) ->
                point.put(OWN_LABELS.contains(axis) ? "param_" + axis : name(axis), value));
    if (emulated) {
      point.put("emulated", "true");
    }
    add(
        "skipped",
        "1 if the point could not run on this host.",
        point,
        result.skipped() == null ? 0 : 1);
    if (result.skipped() != null) {
      return;
    }
    add("passed", "1 if the point passed.", point, result.verdict() == Verdict.PASS ? 1 : 0);
    for (Outcome outcome : Outcome.values()) {
      add(
          "trials",
          "Trials by outcome.",
          with(point, "outcome", outcome.toString()),
          result.count(outcome));
    }
    result
        .flags()
        .forEach(
            warning ->
                add(
                    "flagged_trials",
                    "Trials whose figures are in doubt.",
                    with(point, "flag", warning.kind().toString()),
                    warning.trials()));
    Optional.ofNullable(result.ports())
        .ifPresent(
            ports ->
                add(
                    "peak_port_share",
                    "The most of the ephemeral range that was in use.",
                    point,
                    ports.share()));
    addRate(Limit.HANG_RATE, "hung", point, result.hangRate());
    addRate(Limit.FAILURE_RATE, "failed in any way", point, result.failureRate());
    result.metrics().forEach((name, metric) -> addMetric(name(name), point, metric));
    result
        .latencies()
        .forEach(
            (name, latency) -> {
              for (Statistic statistic : Statistic.values()) {
                Double nanos = statistic.of(latency.histogram());
                if (nanos != null) {
                  add(
                      "latency_seconds",
                      "Of all trials merged.",
                      with(with(point, "latency", name), "statistic", statistic.key()),
                      nanos / 1e9);
                }
              }
            });
  }

  /** Prometheus wants base units. */
  private void addMetric(String name, Map<String, String> point, PointResult.MetricResult metric) {
    boolean time = metric.unit().equals(Formats.NANOS);
    add(
        time ? name.replaceFirst("(_ns)?$", "_seconds") : name,
        "Mean over trials.",
        point,
        metric.estimate().value() / (time ? 1e9 : 1));
  }

  private void addRate(String name, String verb, Map<String, String> point, @Nullable Rate rate) {
    if (rate != null) {
      add(name, "Share of trials that " + verb + ".", point, rate.value());
      add(name + "_high", "Upper end of its exact 95% interval.", point, rate.high());
    }
  }

  private void add(String name, String help, Map<String, String> labels, Number value) {
    String family = PREFIX + name;
    String selector =
        labels.entrySet().stream()
            .map(label -> label.getKey() + "=\"" + escape(label.getValue()) + "\"")
            .collect(joining(",", "{", "}"));
    families
        .computeIfAbsent(
            family,
            key ->
                new StringBuilder(
                    "# HELP " + family + " " + help + "\n# TYPE " + family + " gauge\n"))
        .append(family + (labels.isEmpty() ? "" : selector) + " " + value + "\n");
  }

  private static Map<String, String> with(Map<String, String> labels, String name, String value) {
    Map<String, String> more = new LinkedHashMap<>(labels);
    more.put(name, value);
    return more;
  }

  private static String name(String text) {
    return text.replaceAll("\\W", "_");
  }

  private static String escape(String value) {
    return Formats.line(value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n"));
  }
}
