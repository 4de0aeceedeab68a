package dev.shakedown.cli.hardware;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * The result of one step of the check.
 *
 * @param folder where its files are in the archive
 * @param gpus the GPUs on which its trials ran
 * @param gaps what its trials could not check on those GPUs, though another step may
 */
public record Step(
    String name,
    String folder,
    State state,
    long durationNs,
    @JsonIgnore Findings findings,
    @JsonIgnore Set<String> gpus,
    @JsonIgnore List<NotChecked> gaps) {

  /** Returns whether this step checked what the other could not, on all of the other's GPUs. */
  boolean fillsGapOf(Step other, NotChecked item) {
    return state == State.PASS
        && gpus.containsAll(other.gpus)
        && gaps.stream().noneMatch(own -> own.what().equals(item.what()));
  }

  /** How a step ended. */
  public enum State {
    PASS,
    FAIL,
    INCONCLUSIVE,
    /** The host lacks something that the step needs and that the check does not require. */
    SKIPPED,
    /** Shakedown itself failed. */
    ERROR,
    /** It only gathers facts, and has no verdict. */
    RECORDED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
