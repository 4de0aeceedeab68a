package dev.shakedown.results.summary;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The results of one scenario that have trials, which a report shows together.
 *
 * @param varyingAxes the axes whose values differ among them
 */
public record ScenarioResults(
    ScenarioInfo scenario,
    List<PointResult> results,
    List<String> varyingAxes,
    List<ExhaustionOnset> onsets,
    List<ConcurrencyKnee> knees,
    List<AxisComparison> comparisons,
    RunHeader header) {
  private static final int MAX_COMPARISONS = 12;

  public static List<ScenarioResults> of(Summary summary) {
    List<ScenarioResults> sections = new ArrayList<>();
    for (ScenarioInfo scenario : summary.header().plan().scenarios()) {
      List<PointResult> results =
          summary.results().stream()
              .filter(result -> result.scenario().equals(scenario.name()) && result.trials() > 0)
              .toList();
      List<String> varying =
          scenario.axes().keySet().stream()
              .filter(
                  axis ->
                      results.stream()
                              .map(result -> result.params().get(axis))
                              .filter(Objects::nonNull)
                              .distinct()
                              .count()
                          > 1)
              .toList();
      List<ExhaustionOnset> onsets =
          summary.onsets().stream()
              .filter(onset -> onset.scenario().equals(scenario.name()))
              .toList();
      if (!results.isEmpty()) {
        sections.add(
            new ScenarioResults(
                scenario,
                results,
                varying,
                onsets,
                summary.knees().stream()
                    .filter(knee -> knee.scenario().equals(scenario.name()))
                    .toList(),
                summary.comparisons().stream()
                    .filter(each -> each.scenario().equals(scenario.name()))
                    .toList(),
                summary.header()));
      }
    }
    return sections;
  }

  /** The parameters that all the results share. */
  public String sharedParameters() {
    List<String> shared =
        scenario.axes().keySet().stream().filter(axis -> !varyingAxes.contains(axis)).toList();
    PointResult fullest =
        Collections.max(results, Comparator.comparingInt(result -> result.params().size()));
    return scenario.label(fullest.params(), shared);
  }

  /** What tells this result from the others in a chart. */
  public String label(PointResult result) {
    return label(result, varyingAxes) + (result.flags().isEmpty() ? "" : " (flagged)");
  }

  /** Such as {@code shm, bytes=64KiB}: a choice speaks for itself. With no axes, the scenario. */
  public String label(PointResult result, List<String> axes) {
    return axes.isEmpty()
        ? scenario.name()
        : axes.stream()
            .filter(result.params()::containsKey)
            .map(
                axis ->
                    scenario.kindOf(axis) == AxisKind.CHOICE
                        ? result.params().get(axis)
                        : scenario.label(result.params(), List.of(axis)))
            .collect(joining(", "));
  }

  public boolean showsHangs() {
    return scenario.countsHangs()
        || results.stream().anyMatch(result -> result.count(Outcome.HUNG) > 0);
  }

  public boolean showsShareOfPeak() {
    return results.stream().anyMatch(result -> result.shareOfPeak() != null);
  }

  /** Whether anything failed other than by hanging, so that the hang rate does not tell all. */
  public boolean showsFailures() {
    return failureGroups().stream()
        .anyMatch(each -> each.outcome() != Outcome.HUNG && each.outcome() != Outcome.ERROR);
  }

  /** One for each way in which its trials failed, at whichever point. */
  public List<FailureGroup> failureGroups() {
    return FailureGroup.merge(results.stream().flatMap(result -> result.signatures().stream()));
  }

  /** Which settings fail more often. */
  public List<String> contrasts() {
    return comparisons.stream()
        .limit(MAX_COMPARISONS)
        .map(each -> each.sentence(scenario))
        .toList();
  }

  public Verdict verdict() {
    return results.stream()
        .map(PointResult::verdict)
        .filter(Objects::nonNull)
        .reduce(Verdict.PASS, Verdict::and);
  }

  /**
   * What to print under the table: which settings fail, where exhaustion begins, the limits that
   * held, the caveat.
   */
  public List<String> notes() {
    List<String> notes = new ArrayList<>(contrasts());
    for (ExhaustionOnset onset : onsets) {
      notes.add(prefixed(scenario.label(onset.params(), varyingAxes), onset.sentence()));
    }
    notes.addAll(loadNotes());
    for (PointResult result : results) {
      LatencyResult recovery = result.recovery();
      if (recovery != null) {
        notes.add(
            prefixed(
                scenario.label(result.params(), varyingAxes),
                "MPS recovered from "
                    + Formats.count(recovery.histogram().getTotalCount(), "failure")
                    + ", in at most "
                    + Formats.value((double) recovery.histogram().getMaxValue(), Formats.NANOS)
                    + "."));
      }
      result.limits().stream()
          .filter(limit -> limit.verdict() == Verdict.PASS)
          .forEach(
              limit ->
                  notes.add(
                      prefixed(scenario.label(result.params(), varyingAxes), limit.text() + ".")));
    }
    if (scenario.caveat() != null) {
      notes.add(scenario.caveat());
    }
    return notes;
  }

  /** Each knee with its advice, or else advice at the first point that has each cause. */
  private List<String> loadNotes() {
    List<String> notes = new ArrayList<>();
    for (ConcurrencyKnee knee : knees) {
      String label = scenario.label(knee.params(), varyingAxes);
      if (onsets.stream()
          .noneMatch(
              onset ->
                  onset.params().equals(knee.params())
                      && Objects.equals(onset.firstExhausted(), knee.firstUnclean()))) {
        notes.add(prefixed(label, knee.text()));
      }
      Optional.ofNullable(knee.advice())
          .ifPresent(advice -> notes.add(prefixed(label, advice.text())));
    }
    Set<LikelyCause.Cause> told = EnumSet.noneOf(LikelyCause.Cause.class);
    for (PointResult result : results) {
      if (knees.isEmpty() && LikelyCause.appliesTo(result)) {
        LikelyCause advice = LikelyCause.of(header, result);
        if (told.add(advice.cause())) {
          notes.add(prefixed(scenario.label(result.params(), varyingAxes), advice.text()));
        }
      }
    }
    return notes;
  }

  /**
   * Whether ports are part of the story: they were limited, they ran out, or the load was swept.
   */
  public boolean showsPorts() {
    return results.stream()
        .anyMatch(
            result ->
                result.ports() != null
                    && (!knees.isEmpty()
                        || result.params().containsKey(Point.PORT_RANGE)
                        || LikelyCause.appliesTo(result)));
  }

  private static String prefixed(String label, String text) {
    return label.isEmpty() ? text : label + ": " + text;
  }
}
