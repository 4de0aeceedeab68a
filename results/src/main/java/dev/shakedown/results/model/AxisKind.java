package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Sizes;
import java.util.Locale;

/** What the canonical strings of an axis mean, so that a report can order and print them. */
public enum AxisKind {
  CHOICE,
  COUNT,
  BYTES,
  DURATION;

  /** The value's place on a numeric scale. A choice has none. */
  public double position(String value) {
    return switch (this) {
      case COUNT, BYTES -> Double.parseDouble(value);
      case DURATION -> (double) Durations.parse(value).toNanos();
      case CHOICE -> throw new IllegalStateException(value + " is a choice, not a number");
    };
  }

  /** The value as people read it, which they can also type. */
  public String display(String value) {
    return this == BYTES ? Sizes.format(Long.parseLong(value)) : value;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
