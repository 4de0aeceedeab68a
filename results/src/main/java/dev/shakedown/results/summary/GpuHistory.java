package dev.shakedown.results.summary;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.results.model.ClockReason;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.TrialRecord;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What telemetry saw of one GPU over a whole run.
 *
 * @param ranges of the clocks, power, temperature and link; under load, if it was ever seen so
 * @param eccCorrected errors during the trials, or null if the GPU counts none; so is {@code
 *     eccUncorrected}
 * @param xids how often each came, with those that stopping a client causes
 * @param samples an even selection of the same samples as {@code ranges}, for the charts
 * @param throttledSamples a selection of their own, so that even a single one shows
 */
public record GpuHistory(
    String gpu,
    @Nullable String uuid,
    @Nullable String name,
    Map<GpuField, Range> ranges,
    Set<ClockReason> clockReasons,
    @Nullable Long eccCorrected,
    @Nullable Long eccUncorrected,
    Map<Long, Long> xids,
    @JsonIgnore List<GpuSample> samples,
    @JsonIgnore List<GpuSample> throttledSamples) {

  private static final List<GpuField> GAUGES =
      List.of(
          GpuField.SM_MHZ,
          GpuField.MEMORY_MHZ,
          GpuField.POWER_MW,
          GpuField.TEMPERATURE_C,
          GpuField.PCIE_GENERATION,
          GpuField.PCIE_WIDTH);

  /** The least and the greatest value that were seen. */
  public record Range(long min, long max) {}

  /** Adds up one GPU's samples in bounded memory, and times them from the start of the run. */
  static final class Builder {
    private final Selection any = new Selection();
    private final Selection loaded = new Selection();
    private final Selection throttled = new Selection();
    private final Set<ClockReason> reasons = EnumSet.noneOf(ClockReason.class);
    private final Map<Long, Long> xids = new TreeMap<>();
    private final Map<GpuField, Long> errors = new EnumMap<>(GpuField.class);

    void add(TrialRecord trial, List<GpuSample> samples) {
      Stream.of(GpuField.ECC_CORRECTED, GpuField.ECC_UNCORRECTED)
          .filter(counter -> GpuSample.values(samples, counter).findAny().isPresent())
          .forEach(counter -> errors.merge(counter, GpuSample.rise(samples, counter), Long::sum));
      GpuSample.values(samples, GpuField.XID).forEach(xid -> xids.merge(xid, 1L, Long::sum));
      for (GpuSample sample : samples) {
        GpuSample moment =
            new GpuSample(
                sample.gpu(),
                trial.runElapsedNs() - trial.durationNs() + sample.atNs(),
                sample.readings());
        reasons.addAll(sample.reasons());
        any.add(moment);
        if (sample.underLoad()) {
          loaded.add(moment);
        }
        if (sample.throttled()) {
          throttled.add(moment);
        }
      }
    }

    GpuHistory build(String gpu, RunHeader header) {
      Selection shown = loaded.moments.kept().isEmpty() ? any : loaded;
      return new GpuHistory(
          gpu,
          header.gpuFact(gpu, "uuid"),
          header.gpuFact(gpu, "name"),
          shown.ranges,
          reasons,
          errors.get(GpuField.ECC_CORRECTED),
          errors.get(GpuField.ECC_UNCORRECTED),
          xids,
          shown.moments.kept(),
          throttled.moments.kept());
    }
  }

  /** Some of the samples, and the ranges of all. */
  private static final class Selection {

    private final Map<GpuField, Range> ranges = new EnumMap<>(GpuField.class);
    private final Downsampler<GpuSample> moments = new Downsampler<>();

    void add(GpuSample sample) {
      for (GpuField gauge : GAUGES) {
        sample
            .get(gauge)
            .ifPresent(
                value ->
                    ranges.merge(
                        gauge,
                        new Range(value, value),
                        (before, unused) ->
                            new Range(Math.min(before.min, value), Math.max(before.max, value))));
      }
      moments.add(sample);
    }
  }
}
