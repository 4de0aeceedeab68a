package dev.shakedown.results.summary;

import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Says what each interrupted trial had measured, as long as no later trial has replaced it. */
final class UnfinishedTrialNotes {
  private static final int MAX_NAMED = 8;

  private UnfinishedTrialNotes() {}

  static Findings of(Plan plan, List<TrialRecord> unfinished, BitSet recordedNumbers) {
    Findings.Builder notes = new Findings.Builder();
    for (TrialRecord trial : unfinished) {
      if (trial.metrics().isEmpty() || recordedNumbers.get(trial.number())) {
        continue;
      }
      ScenarioInfo scenario = plan.scenarioOf(plan.points().get(trial.point()));
      notes.add(
          NotChecked.optional(
              "trial " + trial.number() + " (" + scenario.name() + ")",
              "it was interrupted after "
                  + Formats.elapsed(Duration.ofNanos(trial.durationNs()))
                  + ", so its measurements are not judged: "
                  + describeMetrics(scenario, trial)));
    }
    return notes.build();
  }

  private static String describeMetrics(ScenarioInfo scenario, TrialRecord trial) {
    List<String> values = new ArrayList<>();
    for (Metric metric : scenario.metrics()) {
      trial
          .metrics()
          .forEach(
              (key, value) -> {
                if (key.name().equals(metric.name())) {
                  values.add(key.describe() + " " + Formats.value(value, metric.unit()));
                }
              });
    }
    return Formats.firstFew(values, MAX_NAMED, ", ");
  }
}
