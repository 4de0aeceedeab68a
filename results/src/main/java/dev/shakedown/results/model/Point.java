package dev.shakedown.results.model;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One scenario at one value of each of its axes.
 *
 * @param params canonical strings, in the order of the scenario's axes
 * @param trials how many to run; in a run that is bounded by time, this point's share of the turns
 * @param required whether the run is inconclusive if this point cannot run
 * @param skipped why it cannot run on this host
 */
public record Point(
    String scenario,
    Map<String, String> params,
    int trials,
    boolean required,
    @Nullable String skipped,
    long stallNs,
    long timeoutNs) {

  /** The axis that gives a trial a private network, with so many ephemeral ports. */
  public static final String PORT_RANGE = "port_range";

  /** Its value for the host's own network. */
  public static final String HOST_NETWORK = "host";

  /** Such as {@code transport=shm bytes=65536}. */
  public static String format(Map<String, String> params) {
    return params.entrySet().stream()
        .map(param -> param.getKey() + "=" + param.getValue())
        .collect(joining(" "));
  }
}
