package dev.shakedown.harness;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** One value for each axis of a scenario. */
public record Params(Map<String, String> canonical) {
  public <T> T value(Axis<T> axis) {
    return axis.parse(
        requireNonNull(canonical.get(axis.name()), () -> "the spec has no axis " + axis.name()));
  }
}
