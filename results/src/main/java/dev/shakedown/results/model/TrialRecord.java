package dev.shakedown.results.model;

import java.time.Instant;
import java.util.Map;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * One finished trial, as the run folder holds it.
 *
 * @param number from 1, in the order of the record
 * @param point the index of its point in the plan
 * @param runElapsedNs how long the run had been going when it ended, less any time between an
 *     interruption and its resumption
 * @param fault null if it was {@code ok}
 * @param evidence a folder, relative to the run's, if evidence was kept
 */
public record TrialRecord(
    long number,
    int point,
    long seed,
    Instant started,
    long durationNs,
    long runElapsedNs,
    @Nullable Fault fault,
    @Nullable String evidence,
    Usage usage,
    Map<String, Double> metrics,
    Map<String, Histogram> latencies) {

  public Outcome outcome() {
    return fault == null ? Outcome.OK : fault.outcome();
  }
}
