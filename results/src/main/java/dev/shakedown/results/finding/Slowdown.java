package dev.shakedown.results.finding;

import dev.shakedown.results.model.ClockReason;
import dev.shakedown.results.model.GpuSample;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A cause of low clocks that a healthy GPU does not show for long. A power cap is normal. */
public enum Slowdown {
  THERMAL(FindingKind.THERMAL_SLOWDOWN, "a thermal slowdown"),
  POWER_BRAKE(FindingKind.POWER_BRAKE, "a power brake"),
  HARDWARE(FindingKind.HARDWARE_SLOWDOWN, "a hardware slowdown");

  private final FindingKind kind;
  private final String name;

  Slowdown(FindingKind kind, String name) {
    this.kind = kind;
    this.name = name;
  }

  /**
   * Returns the slowdowns in one sample. NVML sets the bit for a hardware slowdown together with
   * the bit of its cause, if it knows the cause.
   */
  public static Set<Slowdown> in(long clockReasons) {
    List<ClockReason> reasons = ClockReason.in(clockReasons);
    Set<Slowdown> found = EnumSet.noneOf(Slowdown.class);
    if (reasons.contains(ClockReason.SOFTWARE_THERMAL)
        || reasons.contains(ClockReason.HARDWARE_THERMAL)) {
      found.add(THERMAL);
    }
    if (reasons.contains(ClockReason.POWER_BRAKE)) {
      found.add(POWER_BRAKE);
    }
    if (found.isEmpty() && reasons.contains(ClockReason.HARDWARE_SLOWDOWN)) {
      found.add(HARDWARE);
    }
    return found;
  }

  /** Returns the reasons for which a GPU was throttled in one trial's samples. */
  public static Set<ClockReason> reasonsIn(List<GpuSample> samples) {
    Map<ClockReason, Long> counts = new LinkedHashMap<>();
    for (GpuSample sample : samples) {
      sample.reasons().stream()
          .filter(ClockReason::throttles)
          .forEach(reason -> counts.merge(reason, 1L, Long::sum));
    }
    if (!HARDWARE.isWorthReporting(counts.getOrDefault(ClockReason.HARDWARE_SLOWDOWN, 0L))) {
      counts.remove(ClockReason.HARDWARE_SLOWDOWN);
    }
    return counts.keySet();
  }

  /** A healthy GPU may show a hardware slowdown in one sample, while it changes its clocks. */
  boolean isWorthReporting(long samples) {
    return samples > (this == HARDWARE ? 1 : 0);
  }

  public FindingKind kind() {
    return kind;
  }

  @Override
  public String toString() {
    return name;
  }
}
