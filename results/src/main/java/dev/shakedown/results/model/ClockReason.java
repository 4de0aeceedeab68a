package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The reasons that NVML gives for a GPU's clocks being below their maximum. */
public enum ClockReason {
  IDLE(0x1, false),
  APPLICATION_CLOCKS(0x2, false),
  POWER_CAP(0x4, false),
  HARDWARE_SLOWDOWN(0x8, true),
  SYNC_BOOST(0x10, false),
  SOFTWARE_THERMAL(0x20, true),
  HARDWARE_THERMAL(0x40, true),
  POWER_BRAKE(0x80, true),
  DISPLAY_CLOCK(0x100, false);

  private final long bit;
  private final boolean throttles;

  ClockReason(long bit, boolean throttles) {
    this.bit = bit;
    this.throttles = throttles;
  }

  public static List<ClockReason> in(long bits) {
    return Stream.of(values()).filter(reason -> (bits & reason.bit) != 0).toList();
  }

  /** Returns false for the reasons that a healthy GPU shows in ordinary use. */
  public boolean throttles() {
    return throttles;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
