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
 * The peak use of ports in a point's trials, whatever their outcomes.
 *
 * @param share the largest share of the ephemeral range that was in use
 * @param holder what held most of the range at that time; null if the range was under half full
 * @param samples for the chart: those of a whole hunt, or else of the trial that used the most
 *     ports
 */
public record PortUse(
    double share,
    @Nullable String holder,
    Map<PortField, Long> peaks,
    @JsonIgnore PortSample fullest,
    @JsonIgnore List<PortSample> samples) {
  public long peak(PortField field) {
    return peaks.getOrDefault(field, 0L);
  }

  /** Adds up a point's samples in bounded memory. */
  static final class Builder {
    /**
     * Each key has no peak of its own. It is read from the sample in which another field peaked.
     */
    private static final Map<PortField, PortField> TAKEN_AT_PEAK_OF =
        Map.of(
            PortField.BLOCK_START,
            PortField.BLOCK,
            PortField.FULLEST_LIMIT,
            PortField.FULLEST_DESCRIPTORS,
            PortField.HELD,
            PortField.IN_USE);

    private final Map<PortField, PortSample> peaks = new EnumMap<>(PortField.class);
    private final boolean ofWholeRun;
    private Downsampler<PortSample> samples = new Downsampler<>();

    Builder(boolean ofWholeRun) {
      this.ofWholeRun = ofWholeRun;
    }

    void add(TrialRecord trial) {
      PortSample before = peaks.get(PortField.IN_USE);
      for (PortSample sample : trial.ports()) {
        for (PortField field : PortField.values()) {
          PortField deciding = TAKEN_AT_PEAK_OF.getOrDefault(field, field);
          peaks.merge(
              field,
              sample,
              (first, next) -> next.get(deciding) > first.get(deciding) ? next : first);
        }
      }
      if (ofWholeRun) {
        trial.ports().forEach(samples::add);
      } else if (!Objects.equals(before, peaks.get(PortField.IN_USE))) {
        samples = new Downsampler<>();
        long startNs = trial.runElapsedNs() - trial.durationNs();
        trial.ports().forEach(sample -> samples.add(sample.since(startNs)));
      }
    }

    @Nullable PortUse build() {
      PortSample fullest = peaks.get(PortField.IN_USE);
      if (fullest == null) {
        return null;
      }
      Map<PortField, Long> values = new EnumMap<>(PortField.class);
      peaks.forEach((field, sample) -> values.put(field, sample.get(field)));
      String holder = fullest.isCrowded() ? fullest.holder() : null;
      return new PortUse(fullest.share(), holder, values, fullest, samples.kept());
    }
  }
}
