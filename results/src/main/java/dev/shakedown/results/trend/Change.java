package dev.shakedown.results.trend;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A step in one figure of one node.
 *
 * @param metric with its subject if it has one, as in {@code speed@gpu:3}; {@code part} is then
 *     that subject
 * @param index among the node's runs, from 0, of the first after the change; {@code time} is that
 *     run's
 * @param ratio of the level after it to the one before; null if that was 0
 * @param stands whether it is a regression that has not been made good since
 * @param hostLoad how other work on the host could explain a regression that stands; else null
 * @param coincides what changed in the inventory or the labels with that run
 * @param acknowledgement the line that would acknowledge it
 */
public record Change(
    String node,
    String scenario,
    Map<String, String> params,
    String metric,
    @JsonProperty("subject") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Subject subject,
    int index,
    @Nullable String time,
    @Nullable Double ratio,
    Direction verdict,
    String unit,
    double before,
    double after,
    boolean stands,
    boolean acknowledged,
    @Nullable String hostLoad,
    List<HostFacts.Change> coincides,
    String acknowledgement) {

  /** Which way it went. */
  public enum Direction {
    REGRESSED,
    IMPROVED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  PointKey pointKey() {
    return new PointKey(scenario, params);
  }

  /** Whether it keeps the history from passing. */
  boolean isOpen() {
    return stands && !acknowledged;
  }

  Verdict asVerdict() {
    if (!isOpen()) {
      return Verdict.PASS;
    }
    return hostLoad == null ? Verdict.FAIL : Verdict.INCONCLUSIVE;
  }

  String when() {
    return time == null ? "run " + index : time.substring(0, time.indexOf('T'));
  }

  String formatLevels() {
    return Formats.value(before, unit).strip()
        + " → "
        + Formats.value(after, unit).strip()
        + (ratio == null ? "" : " (" + Formats.change(ratio - 1) + ")");
  }

  String formatCoinciding() {
    return Formats.firstFew(coincides.stream().map(HostFacts.Change::format).toList(), 4, "; ");
  }
}
