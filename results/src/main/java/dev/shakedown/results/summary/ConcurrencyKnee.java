package dev.shakedown.results.summary;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where along {@code concurrency} trials stop being clean, which is all of them {@code ok}.
 *
 * @param params the other axes
 * @param lastClean the highest level below the first that was not; null if there is none
 * @param firstUnclean null if every level was clean
 * @param advice from the evidence at that level
 */
public record ConcurrencyKnee(
    String scenario,
    Map<String, String> params,
    @Nullable Long lastClean,
    @Nullable Long firstUnclean,
    String text,
    @Nullable LikelyCause advice) {
  static List<ConcurrencyKnee> find(
      RunHeader header, ScenarioInfo scenario, List<PointResult> results) {
    if (scenario.kindOf(HuntSpec.CONCURRENCY) != AxisKind.COUNT) {
      return List.of();
    }
    return Sweep.along(
            HuntSpec.CONCURRENCY,
            scenario,
            results.stream().filter(result -> result.judgedTrials() > 0).toList())
        .stream()
        .filter(sweep -> sweep.levels().size() > 1)
        .map(sweep -> of(header, scenario, sweep))
        .toList();
  }

  private static ConcurrencyKnee of(RunHeader header, ScenarioInfo scenario, Sweep sweep) {
    Long first = sweep.first(result -> result.notOkTrials() > 0);
    Long unfilled =
        sweep.first(
            result ->
                LikelyCause.jobsAtOnce(header, result)
                    < Long.parseLong(requireNonNull(result.params().get(HuntSpec.CONCURRENCY))));
    boolean shortOfTrials = unfilled != null && (first == null || unfilled < first);
    Long clean = sweep.below(shortOfTrials ? unfilled : first);
    List<String> clauses = new ArrayList<>();
    if (clean != null) {
      clauses.add(
          (first == null && !shortOfTrials
                  ? "Every level was clean, up to"
                  : "The highest clean level is")
              + " concurrency "
              + clean
              + " ("
              + Formats.count(sweep.at(clean).judgedTrials(), "trial")
              + ")");
    }
    if (shortOfTrials) {
      clauses.add("concurrency " + unfilled + " had too few trials to run so many at once");
    }
    if (first == null) {
      return new ConcurrencyKnee(
          scenario.name(),
          sweep.otherParameters(),
          clean,
          null,
          String.join("; ", clauses) + ".",
          null);
    }
    PointResult unclean = sweep.at(first);
    clauses.add(
        (clauses.isEmpty()
                ? "Even the lowest level, concurrency " + first + ", was not clean"
                : "the first that was not is " + first)
            + " ("
            + unclean.notOkTrials()
            + " of "
            + Formats.count(unclean.judgedTrials(), "trial")
            + ")");
    sweep.levels().tailMap(first, false).entrySet().stream()
        .filter(level -> level.getValue().notOkTrials() == 0)
        .findFirst()
        .ifPresent(
            level ->
                clauses.add("but " + level.getKey() + " was clean, so load may not be the cause"));
    return new ConcurrencyKnee(
        scenario.name(),
        sweep.otherParameters(),
        clean,
        first,
        String.join("; ", clauses) + ".",
        LikelyCause.of(header, unclean));
  }
}
