package dev.shakedown.results.summary;

import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ScenarioInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The value of a parameter at which a resource begins to run out.
 *
 * @param params the other parameters
 * @param firstExhausted the lowest value at which any trial was exhausted; null if none was
 * @param lastClean the highest value that ran below that; null if none did
 */
public record ExhaustionOnset(
    String scenario,
    Map<String, String> params,
    String axis,
    @Nullable Long firstExhausted,
    @Nullable Long lastClean) {

  static List<ExhaustionOnset> find(ScenarioInfo scenario, List<PointResult> results) {
    String axis = scenario.exhaustedBy();
    if (axis == null || !scenario.axes().containsKey(axis)) {
      return List.of();
    }
    List<PointResult> okOrExhausted =
        results.stream()
            .filter(result -> result.count(Outcome.EXHAUSTED) + result.count(Outcome.OK) > 0)
            .toList();
    List<ExhaustionOnset> onsets = new ArrayList<>();
    for (Sweep sweep : Sweep.along(axis, scenario, okOrExhausted)) {
      Long first = sweep.first(result -> result.count(Outcome.EXHAUSTED) > 0);
      onsets.add(
          new ExhaustionOnset(
              scenario.name(), sweep.otherParameters(), axis, first, sweep.below(first)));
    }
    return onsets;
  }

  public String sentence() {
    if (firstExhausted == null) {
      return "Nothing ran out, up to " + axis + " " + lastClean + ".";
    }
    return "Exhaustion begins at "
        + axis
        + " "
        + firstExhausted
        + (lastClean == null ? ", the lowest that ran." : "; there was none at " + lastClean + ".");
  }
}
