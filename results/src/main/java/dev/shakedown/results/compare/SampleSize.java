package dev.shakedown.results.compare;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.text.Formats;
import java.util.Locale;

/** A number of trials, runs or nodes on each side of a comparison. JSON has only the number. */
public record SampleSize(long count, Unit unit) {
  /** What a comparison counts as one independent observation. */
  public enum Unit {
    NODE,
    RUN,
    TRIAL
  }

  @JsonValue
  @Override
  public long count() {
    return count;
  }

  /** Returns text such as {@code 149 trials}. */
  String format() {
    return Formats.count(count, unit.name().toLowerCase(Locale.ROOT));
  }

  /** Returns a sentence that asks the user for this much data. */
  String advice() {
    return "Test again with about " + format() + " on each side.";
  }
}
