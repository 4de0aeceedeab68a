package dev.shakedown.results.summary;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.model.ClockReason;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * A doubt about a point's figures, from the telemetry or the calibration of its trials.
 *
 * @param text of the first such trial
 */
public record ResultWarning(Kind kind, long trials, String text) {
  /** A link takes a moment to wake, so fewer samples than this cannot show that it is slow. */
  private static final int MIN_UNDER_LOAD = 3;

  /** What was amiss. */
  public enum Kind {
    THROTTLED,
    /** Another's process had a context on the GPU. */
    FOREIGN_PROCESS,
    SLOW_LINK,
    /** The host kept a busy thread waiting, which would show in any tail. */
    NOISY,
    /** An Xid or throttling could have gone unseen. */
    UNWATCHED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The flags of one trial on a GPU, one of each kind at most. */
  static Collection<ResultWarning> of(List<GpuSample> telemetry) {
    Map<Kind, ResultWarning> flags = new EnumMap<>(Kind.class);
    BiConsumer<Kind, String> raise =
        (kind, text) -> flags.putIfAbsent(kind, new ResultWarning(kind, 1, text));
    if (telemetry.isEmpty()) {
      raise.accept(Kind.UNWATCHED, "had no telemetry, so Xids and throttling went unseen");
    }
    GpuSample.byGpu(telemetry).forEach((gpu, samples) -> examine("GPU " + gpu, samples, raise));
    return flags.values();
  }

  /** Whether another's process may have spoiled the figures. */
  public static boolean showCrowding(List<ResultWarning> flags) {
    return flags.stream().anyMatch(warning -> warning.kind == Kind.FOREIGN_PROCESS);
  }

  ResultWarning plus(ResultWarning later) {
    return new ResultWarning(kind, trials + later.trials, text);
  }

  private static void examine(String gpu, List<GpuSample> samples, BiConsumer<Kind, String> raise) {
    String causes =
        samples.stream()
            .flatMap(sample -> sample.reasons().stream())
            .filter(ClockReason::throttles)
            .distinct()
            .filter(reason -> !isPassing(reason, samples))
            .map(String::valueOf)
            .collect(joining(", "));
    if (!causes.isEmpty()) {
      raise.accept(Kind.THROTTLED, "ran while " + gpu + " was throttled: " + causes);
    }
    if (GpuSample.values(samples, GpuField.FOREIGN_PROCESSES).anyMatch(count -> count > 0)) {
      raise.accept(Kind.FOREIGN_PROCESS, "ran beside a foreign process on " + gpu);
    }
    if (GpuSample.values(samples, GpuField.HEARS_XIDS).min().orElse(0) == 0) {
      raise.accept(Kind.UNWATCHED, "could not listen for Xids on " + gpu);
    } else if (GpuSample.values(samples, GpuField.CLOCK_REASONS).findAny().isEmpty()) {
      raise.accept(Kind.UNWATCHED, "could not see whether " + gpu + " was throttled");
    }
    shortfall(samples, GpuField.PCIE_GENERATION, GpuField.PCIE_MAX_GENERATION, "generation ")
        .or(() -> shortfall(samples, GpuField.PCIE_WIDTH, GpuField.PCIE_MAX_WIDTH, "x"))
        .ifPresent(
            link ->
                raise.accept(
                    Kind.SLOW_LINK, "found the PCIe link of " + gpu + " under load at " + link));
  }

  /** NVML also reports a hardware slowdown while a healthy GPU changes its clocks. */
  private static boolean isPassing(ClockReason reason, List<GpuSample> samples) {
    return reason == ClockReason.HARDWARE_SLOWDOWN
        && samples.stream().filter(sample -> sample.reasons().contains(reason)).count() == 1;
  }

  /** An idle link slows down to save power, so only its best under load is judged. */
  private static Optional<String> shortfall(
      List<GpuSample> samples, GpuField now, GpuField most, String prefix) {
    long best = GpuSample.values(samples, now).max().orElse(Long.MAX_VALUE);
    long possible = GpuSample.values(samples, most).max().orElse(0);
    return best < possible
            && samples.stream().filter(GpuSample::underLoad).count() >= MIN_UNDER_LOAD
        ? Optional.of(prefix + best + ", not " + prefix + possible)
        : Optional.empty();
  }
}
