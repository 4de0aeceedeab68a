package dev.shakedown.results.summary;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.TrialRecord;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The most that a point's trials saw of each count, whatever their outcomes.
 *
 * @param share of the ephemeral range, at its fullest
 * @param holder who had most of it then; null if it was under half full
 * @param samples for the chart: of a whole hunt, or else of the fullest trial
 */
public record PortUse(
    double share,
    @Nullable String holder,
    Map<PortField, Long> peaks,
    @JsonIgnore PortSample fullest,
    @JsonIgnore List<PortSample> samples) {
  public long peak(PortField reading) {
    return peaks.getOrDefault(reading, 0L);
  }

  /** Adds up a point's samples in bounded memory. */
  static final class Builder {
    /** Each of these says something of the sample in which another reading had its peak. */
    private static final Map<PortField, PortField> COMPANIONS =
        Map.of(
            PortField.BLOCK_START,
            PortField.BLOCK,
            PortField.FULLEST_LIMIT,
            PortField.FULLEST_DESCRIPTORS,
            PortField.HELD,
            PortField.IN_USE);

    private final Map<PortField, PortSample> peaks = new EnumMap<>(PortField.class);
    private final boolean continuous;
    private Downsampler<PortSample> moments = new Downsampler<>();

    Builder(boolean continuous) {
      this.continuous = continuous;
    }

    void add(TrialRecord trial) {
      PortSample before = peaks.get(PortField.IN_USE);
      for (PortSample sample : trial.ports()) {
        for (PortField reading : PortField.values()) {
          PortField judge = COMPANIONS.getOrDefault(reading, reading);
          peaks.merge(
              reading, sample, (first, next) -> next.get(judge) > first.get(judge) ? next : first);
        }
      }
      if (continuous) {
        trial.ports().forEach(moments::add);
      } else if (!Objects.equals(before, peaks.get(PortField.IN_USE))) {
        moments = new Downsampler<>();
        trial
            .ports()
            .forEach(
                sample -> moments.add(sample.since(trial.runElapsedNs() - trial.durationNs())));
      }
    }

    @Nullable PortUse build() {
      PortSample fullest = peaks.get(PortField.IN_USE);
      Map<PortField, Long> figures = new EnumMap<>(PortField.class);
      peaks.forEach((reading, sample) -> figures.put(reading, sample.get(reading)));
      return fullest == null
          ? null
          : new PortUse(
              fullest.share(),
              fullest.isCrowded() ? fullest.holder() : null,
              figures,
              fullest,
              moments.kept());
    }
  }
}
