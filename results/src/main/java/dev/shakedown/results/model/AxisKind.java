package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Sizes;
import java.util.Locale;

/** What the canonical strings of an axis mean, so that a report can order and print them. */
public enum AxisKind {
  CHOICE,

  /** A value of the user's own, which means nothing without its axis's name. */
  TEXT,
  COUNT,
  BYTES,
  DURATION;

  public boolean isNumeric() {
    return this != CHOICE && this != TEXT;
  }

  /** The value's place on a numeric scale. */
  public double position(String value) {
    return switch (this) {
      case COUNT, BYTES -> Double.parseDouble(value);
      case DURATION -> (double) Durations.parse(value).toNanos();
      case CHOICE, TEXT -> throw new IllegalStateException(value + " is not a number");
    };
  }

  /**
   * The one spelling of a value that was typed. Throws {@link BadInput} if it is none of this kind.
   */
  public String canonical(String typed) {
    return switch (this) {
      case COUNT, BYTES -> Long.toString(Sizes.parse(typed));
      case DURATION -> Durations.format(Durations.parse(typed));
      case CHOICE -> typed.strip().toLowerCase(Locale.ROOT);
      case TEXT -> typed.strip();
    };
  }

  /** The value as people read it, which they can also type. */
  public String display(String value) {
    return switch (this) {
      case BYTES -> Sizes.format(Long.parseLong(value));
      case TEXT -> Formats.shellWord(value);
      default -> value;
    };
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
