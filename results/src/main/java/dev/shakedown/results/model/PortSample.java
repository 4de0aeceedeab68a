package dev.shakedown.results.model;

import java.util.Comparator;
import java.util.Locale;
import java.util.Map;

/**
 * One count of the ports of the network that a trial ran in.
 *
 * @param atNs the time since the run began. Until the sample is recorded, it is a value of {@link
 *     System#nanoTime}.
 * @param holder who had most of the ephemeral ports, or empty if that was not checked
 */
public record PortSample(long atNs, Map<PortField, Long> readings, String holder) {
  public static final String TIME_WAIT = "TIME_WAIT";

  public static final Comparator<PortSample> FULLEST_LAST =
      Comparator.comparingLong(sample -> sample.get(PortField.IN_USE));

  public long get(PortField field) {
    return readings.getOrDefault(field, 0L);
  }

  /** Returns the number of IPv4 and IPv6 sockets in a state, which is given by its IPv4 field. */
  public long sockets(PortField state) {
    return get(state) + get(PortField.valueOf(state.name().replace("_V4", "_V6")));
  }

  /** Returns the share of the ephemeral range that is in use. */
  public double share() {
    return (double) get(PortField.IN_USE) / (double) Math.max(1, get(PortField.RANGE));
  }

  /**
   * Half counts as crowded, because a job may take the other half and return it between two
   * samples.
   */
  public boolean isCrowded() {
    return share() >= 0.5;
  }

  public boolean isFull() {
    return share() >= 0.9;
  }

  /**
   * Returns text such as {@code 198 of 200 ephemeral ports were in use, 170 of them by TIME_WAIT}.
   */
  public String describe() {
    String text =
        String.format(
            Locale.ROOT,
            "%,d of %,d ephemeral ports were in use",
            get(PortField.IN_USE),
            get(PortField.RANGE));
    if (isCrowded() && !holder.isEmpty()) {
      text += String.format(Locale.ROOT, ", %,d of them by %s", get(PortField.HELD), holder);
    }
    return text;
  }

  public PortSample since(long origin) {
    return new PortSample(atNs - origin, readings, holder);
  }
}
