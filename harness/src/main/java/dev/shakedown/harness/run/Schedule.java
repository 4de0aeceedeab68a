package dev.shakedown.harness.run;

import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import java.util.OptionalInt;
import java.util.SplittableRandom;

/**
 * The order of a run's trials. Every point first gets one; after that each point's trials are
 * spread evenly over the run, so that a host that drifts favours none. The order depends only on
 * the seed and on how many trials each point has had.
 */
final class Schedule {
  private static final long SEED_STEP = 0x9E3779B9L;

  private final long seed;
  private final Ledger ledger;

  Schedule(long seed, Ledger ledger) {
    this.seed = seed;
    this.ledger = ledger;
  }

  /** The point whose turn it is; empty when the run is complete. */
  OptionalInt next() {
    Plan plan = ledger.plan();
    if (plan.durationNs() != null && ledger.elapsed().toNanos() >= plan.durationNs()) {
      return OptionalInt.empty();
    }
    OptionalInt next = OptionalInt.empty();
    double earliest = Double.POSITIVE_INFINITY;
    for (int index = 0; index < plan.points().size(); index++) {
      Point point = plan.points().get(index);
      long round = ledger.trialsAt(index);
      if (point.skipped() == null && (plan.durationNs() != null || round < point.trials())) {
        double jitter = new SplittableRandom(seedFor(index) + ((long) index << 32)).nextDouble();
        double due = round == 0 ? jitter - 1 : ((double) round + jitter) / point.trials();
        if (due < earliest) {
          earliest = due;
          next = OptionalInt.of(index);
        }
      }
    }
    return next;
  }

  /** The seed of the point's next trial. The first has the run's own, so any can be replayed. */
  long seedFor(int point) {
    return (seed + ledger.trialsAt(point) * SEED_STEP) & RunHeader.LARGEST_SEED;
  }
}
