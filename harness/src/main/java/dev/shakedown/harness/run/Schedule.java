package dev.shakedown.harness.run;

import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.summary.Calibration;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The order of a run's trials. Every point first gets one, a calibration before the rest; after
 * that each point's trials are spread evenly over the run, so that a host that drifts favours none.
 * The order depends only on the seed and on which trials are on record, so a resumed run fills
 * exactly the gaps.
 */
public final class Schedule {
  private final long seed;
  private final RunProgress runProgress;
  private final int[] nextRounds;
  private int nextNumber = 1;

  public Schedule(long seed, RunProgress runProgress) {
    this.seed = seed;
    this.runProgress = runProgress;
    nextRounds =
        IntStream.range(0, runProgress.plan().points().size())
            .map(point -> runProgress.firstMissingRound(point, 1))
            .toArray();
  }

  /**
   * Of the points that the filter lets through, the one whose turn it is; empty if none is left.
   */
  public OptionalInt peek(Predicate<Point> filter) {
    Plan plan = runProgress.plan();
    if (plan.durationNs() != null && runProgress.elapsed().toNanos() >= plan.durationNs()) {
      return OptionalInt.empty();
    }
    OptionalInt next = OptionalInt.empty();
    double earliest = Double.POSITIVE_INFINITY;
    for (int index = 0; index < nextRounds.length; index++) {
      Point point = plan.points().get(index);
      int round = nextRounds[index];
      if (point.skipped() == null
          && (plan.durationNs() != null || round <= point.trials())
          && filter.test(point)) {
        double jitter =
            new SplittableRandom(TrialId.seedOf(seed, round) + ((long) index << 32)).nextDouble();
        double first = point.scenario().equals(Calibration.SCENARIO) ? jitter - 2 : jitter - 1;
        double due = round == 1 ? first : (round - 1 + jitter) / point.trials();
        if (due < earliest) {
          earliest = due;
          next = OptionalInt.of(index);
        }
      }
    }
    return next;
  }

  /** Hands out that point's next trial. */
  public Optional<TrialId> take(Predicate<Point> filter) {
    return peek(filter).stream().mapToObj(this::take).findFirst();
  }

  private TrialId take(int point) {
    TrialId id =
        new TrialId(
            runProgress.firstMissingNumber(nextNumber),
            point,
            nextRounds[point],
            TrialId.seedOf(seed, nextRounds[point]));
    nextNumber = id.number() + 1;
    nextRounds[point] = runProgress.firstMissingRound(point, id.round() + 1);
    return id;
  }
}
