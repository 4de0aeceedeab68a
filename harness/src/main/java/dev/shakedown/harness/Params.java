package dev.shakedown.harness;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.process.Launch;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One point on one host: a value for each of the scenario's parameters that applies there.
 *
 * @param canonical each value in its one accepted spelling, by the parameter's name
 */
public record Params(Host host, Map<String, String> canonical) {
  public <T> T value(Axis<T> axis) {
    return axis.parse(
        requireNonNull(canonical.get(axis.name()), () -> "the spec has no axis " + axis.name()));
  }

  public <T> T valueOr(Axis<T> axis, T otherwise) {
    return has(axis) ? value(axis) : otherwise;
  }

  public Params with(Axis<?> axis, String value) {
    Map<String, String> values = new LinkedHashMap<>(canonical);
    values.put(axis.name(), value);
    return new Params(host, values);
  }

  public boolean has(Axis<?> axis) {
    return canonical.containsKey(axis.name());
  }

  /** Passes these parameters to one of Shakedown's programs, with durations in nanoseconds. */
  public Launch passedTo(Launch program, Axis<?>... axes) {
    Launch launch = program;
    for (Axis<?> axis : axes) {
      Object value = value(axis);
      launch = launch.option(axis.name(), value instanceof Duration time ? time.toNanos() : value);
    }
    return launch;
  }
}
