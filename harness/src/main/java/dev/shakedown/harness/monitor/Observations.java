package dev.shakedown.harness.monitor;

import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.SparseHistogram;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects what the monitors of one trial saw, for the trial's record and its evidence. */
public final class Observations {
  private final List<GpuSample> gpuSamples = new ArrayList<>();
  private final List<PortSample> portSamples = new ArrayList<>();
  private final Map<String, SparseHistogram> latencies = new LinkedHashMap<>();
  private final Map<String, String> evidence = new LinkedHashMap<>();
  private @Nullable List<TimelineEntry> timeline;
  private @Nullable StopReason stopReason;

  /** The samples must be timed from the start of the trial. */
  public void addGpuSamples(List<GpuSample> samples) {
    gpuSamples.addAll(samples);
  }

  public void addPortSamples(List<PortSample> samples) {
    portSamples.addAll(samples);
  }

  /** Adds a time that the monitor measured, which is recorded even if the trial failed. */
  public void addLatency(Latency latency, Duration time) {
    latencies.put(latency.name(), SparseHistogram.of(time));
  }

  /** Adds a file, which is kept if the trial failed and the text is not empty. */
  public void addEvidence(String fileName, String text) {
    evidence.put(fileName, text);
  }

  /** Asks for a timeline in the evidence of a failed trial, and adds these entries to it. */
  public void addToTimeline(List<TimelineEntry> entries) {
    if (timeline == null) {
      timeline = new ArrayList<>();
    }
    timeline.addAll(entries);
  }

  /** Says that no further trial may run. A process that survived SIGKILL outranks other reasons. */
  public void stopRun(StopReason reason) {
    if (stopReason == null || reason == StopReason.SURVIVOR) {
      stopReason = reason;
    }
  }

  public List<GpuSample> gpuSamples() {
    return gpuSamples;
  }

  public List<PortSample> portSamples() {
    return portSamples;
  }

  public Map<String, SparseHistogram> latencies() {
    return latencies;
  }

  public Map<String, String> evidence() {
    return evidence;
  }

  /** Returns null if no monitor asked for a timeline. */
  public @Nullable List<TimelineEntry> timeline() {
    return timeline;
  }

  /** Returns null if the run may go on. */
  public @Nullable StopReason stopReason() {
    return stopReason;
  }
}
