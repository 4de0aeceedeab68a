package dev.shakedown.results.model;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** How a trial ended. Where several apply, the one declared first wins. */
public enum Outcome {
  /** Shakedown's own fault; left out of every rate. */
  ERROR,
  /** A wrong answer, or a corrupt, lost, repeated or reordered message. */
  WRONG,
  /** Ran out of ports, descriptors or client slots. */
  EXHAUSTED,
  /** A process died of a signal that Shakedown did not send. */
  CRASHED,
  /** No progress for the stall time, or none in the last half of the timeout. */
  HUNG,
  /** A non-zero exit or an API error. */
  FAILED,
  /** Still making progress at the timeout. */
  SLOW,
  /** Finished, but left a process behind. */
  LEAKED,
  /** Finished, with its answer checked. */
  OK;

  public static Optional<Outcome> named(String word) {
    return Arrays.stream(values()).filter(outcome -> outcome.toString().equals(word)).findFirst();
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
