package dev.shakedown.results.summary;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.finding.Findings;
import java.util.Locale;

/**
 * Says whether a point, a run or a comparison passed. The constants go from the worst to the best.
 */
public enum Verdict {
  FAIL,
  INCONCLUSIVE,
  PASS;

  public static Verdict of(Findings findings) {
    if (!findings.failures().isEmpty()) {
      return FAIL;
    }
    return findings.required().isEmpty() ? PASS : INCONCLUSIVE;
  }

  /** Returns the worse of the two. */
  public Verdict worst(Verdict other) {
    return compareTo(other) <= 0 ? this : other;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
