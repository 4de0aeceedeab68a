package dev.shakedown.results.model;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * One sample of a GPU's telemetry during a trial.
 *
 * @param gpu the GPU's index
 * @param atNs the time since the trial began
 * @param readings lacks the fields that the GPU or its driver does not give
 */
public record GpuSample(String gpu, long atNs, Map<GpuField, Long> readings) {
  public OptionalLong get(GpuField field) {
    Long value = readings.get(field);
    return value == null ? OptionalLong.empty() : OptionalLong.of(value);
  }

  /** Returns the same sample, timed from a later moment. */
  public GpuSample since(long startNs) {
    return new GpuSample(gpu, atNs - startNs, readings);
  }

  public List<ClockReason> reasons() {
    return ClockReason.in(get(GpuField.CLOCK_REASONS).orElse(0));
  }

  public boolean underLoad() {
    return readings.containsKey(GpuField.CLOCK_REASONS) && !reasons().contains(ClockReason.IDLE);
  }

  public boolean throttled() {
    return reasons().stream().anyMatch(ClockReason::throttles);
  }

  /** Returns the values of one field, from the samples that have it. */
  public static LongStream values(List<GpuSample> samples, GpuField field) {
    return samples.stream().flatMapToLong(sample -> sample.get(field).stream());
  }

  /** Returns how far a counter rose over the samples of one GPU. */
  public static long rise(List<GpuSample> samples, GpuField counter) {
    long[] counts = values(samples, counter).toArray();
    return counts.length == 0 ? 0 : Arrays.stream(counts).max().orElseThrow() - counts[0];
  }

  public static Map<String, List<GpuSample>> byGpu(List<GpuSample> samples) {
    return samples.stream()
        .collect(Collectors.groupingBy(GpuSample::gpu, LinkedHashMap::new, Collectors.toList()));
  }
}
