package dev.shakedown.results.model;

import java.util.Comparator;
import java.util.Locale;
import java.util.Map;

/**
 * One count of the ports of the network that a trial ran in.
 *
 * @param atNs in the record, since the run began; before that, on the clock of {@link
 *     System#nanoTime}
 * @param holder who had most of the ephemeral ports; empty if that was not looked into
 */
public record PortSample(long atNs, Map<PortField, Long> readings, String holder) {
  public static final String TIME_WAIT = "TIME_WAIT";

  public static final Comparator<PortSample> FULLEST_LAST =
      Comparator.comparingLong(sample -> sample.get(PortField.IN_USE));

  public long get(PortField reading) {
    return readings.getOrDefault(reading, 0L);
  }

  /** In this state of IPv4's, and in the same of IPv6's. */
  public long sockets(PortField state) {
    return get(state) + get(PortField.valueOf(state.name().replace("_V4", "_V6")));
  }

  /** Of the ephemeral range. */
  public double share() {
    return (double) get(PortField.IN_USE) / (double) Math.max(1, get(PortField.RANGE));
  }

  /** A job may want the other half all at once, and give it back before the next sample. */
  public boolean isCrowded() {
    return share() >= 0.5;
  }

  public boolean isFull() {
    return share() >= 0.9;
  }

  /** Such as {@code 198 of 200 ephemeral ports were in use, 170 of them by TIME_WAIT}. */
  public String describe() {
    return String.format(
            Locale.ROOT,
            "%,d of %,d ephemeral ports were in use",
            get(PortField.IN_USE),
            get(PortField.RANGE))
        + (isCrowded() && !holder.isEmpty()
            ? String.format(Locale.ROOT, ", %,d of them by %s", get(PortField.HELD), holder)
            : "");
  }

  public PortSample since(long origin) {
    return new PortSample(atNs - origin, readings, holder);
  }
}
