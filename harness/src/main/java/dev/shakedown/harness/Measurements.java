package dev.shakedown.harness;

import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.Subject;
import java.util.LinkedHashMap;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Holds what the body of a trial has recorded, and refuses whatever its spec does not declare. */
public final class Measurements {
  private final ScenarioInfo scenario;
  private final Map<MetricKey, Double> metrics = new LinkedHashMap<>();
  private final Map<String, Histogram> histograms = new LinkedHashMap<>();

  public Measurements(ScenarioInfo scenario) {
    this.scenario = scenario;
  }

  public Map<MetricKey, Double> metrics() {
    return metrics;
  }

  /** Returns whether the metric has a value, for the whole trial or for any subject. */
  public boolean has(Metric metric) {
    return metrics.keySet().stream().anyMatch(key -> key.name().equals(metric.name()));
  }

  public Map<String, SparseHistogram> latencies() {
    Map<String, SparseHistogram> latencies = new LinkedHashMap<>();
    histograms.forEach((name, histogram) -> latencies.put(name, SparseHistogram.of(histogram)));
    return latencies;
  }

  void put(Metric metric, @Nullable Subject subject, double value) {
    MetricKey key = new MetricKey(metric.name(), subject);
    if (!scenario.metrics().contains(metric) || !Double.isFinite(value)) {
      throw new IllegalArgumentException("cannot record " + value + " as " + key);
    }
    metrics.put(key, value);
  }

  Histogram histogramOf(Latency latency) {
    if (!scenario.latencies().contains(latency)) {
      throw new IllegalArgumentException("the spec has no latency " + latency.name());
    }
    return histograms.computeIfAbsent(latency.name(), name -> new Histogram(3));
  }
}
