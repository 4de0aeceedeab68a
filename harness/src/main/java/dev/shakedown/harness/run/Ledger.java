package dev.shakedown.harness.run;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.TrialRecord;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** How far a run has got. A resumed run rebuilds it from the record, and so carries straight on. */
public final class Ledger {
  private final Plan plan;
  private final long[] counts;
  private final long[] durations;
  private final Map<Outcome, Long> outcomes = new TreeMap<>(Comparator.reverseOrder());
  private final Map<String, Integer> evidence = new HashMap<>();
  private long trials;
  private long elapsedNs;

  public Ledger(Plan plan) {
    this.plan = plan;
    counts = new long[plan.points().size()];
    durations = new long[counts.length];
  }

  public void add(TrialRecord trial) {
    trials++;
    counts[trial.point()]++;
    durations[trial.point()] += trial.durationNs();
    elapsedNs = trial.runElapsedNs();
    outcomes.merge(trial.outcome(), 1L, Long::sum);
    if (trial.evidence() != null && trial.fault() != null) {
      evidence.merge(key(trial.point(), trial.fault()), 1, Integer::sum);
    }
  }

  public Plan plan() {
    return plan;
  }

  public long trials() {
    return trials;
  }

  public Map<Outcome, Long> outcomes() {
    return Collections.unmodifiableMap(outcomes);
  }

  public Duration elapsed() {
    return Duration.ofNanos(elapsedNs);
  }

  /** Empty until every point has had a trial, since points differ a thousandfold in length. */
  public Optional<Duration> timeLeft() {
    if (plan.durationNs() != null) {
      return Optional.of(Duration.ofNanos(Math.max(0, plan.durationNs() - elapsedNs)));
    }
    double left = 0;
    for (int point = 0; point < counts.length; point++) {
      if (plan.points().get(point).skipped() == null) {
        if (counts[point] == 0) {
          return Optional.empty();
        }
        left +=
            (double) durations[point]
                / (double) counts[point]
                * (double) (plan.points().get(point).trials() - counts[point]);
      }
    }
    return Optional.of(Duration.ofNanos((long) left));
  }

  long trialsAt(int point) {
    return counts[point];
  }

  /** How many trials that failed in this way have had their evidence kept. */
  int evidenceKept(int point, Fault fault) {
    return evidence.getOrDefault(key(point, fault), 0);
  }

  private static String key(int point, Fault fault) {
    return point + " " + fault.outcome() + " " + fault.signature();
  }
}
