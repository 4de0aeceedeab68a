package dev.shakedown.results.model;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One finished trial, as the run folder holds it.
 *
 * @param runElapsedNs how long the run had been going when it ended, less any time between an
 *     interruption and its resumption
 * @param fault null if it was {@code ok}
 * @param evidence a folder, relative to the run's, if evidence was kept
 * @param metrics a failed trial may have some too, which describe the failure and must stay out of
 *     all statistics
 * @param ports in a hunt, those taken since the trial before it was recorded
 */
public record TrialRecord(
    TrialId id,
    Instant started,
    long durationNs,
    long runElapsedNs,
    @Nullable Fault fault,
    @Nullable String evidence,
    ResourceUsage usage,
    Map<MetricKey, Double> metrics,
    Map<String, SparseHistogram> latencies,
    List<GpuSample> telemetry,
    List<PortSample> ports) {

  public int number() {
    return id.number();
  }

  public int point() {
    return id.point();
  }

  public Outcome outcome() {
    return fault == null ? Outcome.OK : fault.outcome();
  }

  public Instant ended() {
    return started.plusNanos(durationNs);
  }
}
