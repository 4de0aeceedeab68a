package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** How far a run got. */
public enum RunState {
  RUNNING,
  INTERRUPTED,
  COMPLETE;

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
