package dev.shakedown.harness.hunt;

import dev.shakedown.harness.run.Schedule;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.TrialId;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Decides which trial of a hunt may start. Points of the same concurrency share its slots, and so
 * run under the same load. Points of different concurrencies take turns, in blocks of trials.
 */
final class ConcurrencySlots {
  /** A block has this many trials for each slot, so that most of them run with every slot full. */
  private static final int TRIALS_PER_SLOT = 8;

  private final Plan plan;
  private final Schedule schedule;
  private int concurrency;
  private long leftInBlock;

  ConcurrencySlots(Plan plan, Schedule schedule) {
    this.plan = plan;
    this.schedule = schedule;
  }

  /**
   * Returns empty if a trial must end first. If none is running, that means the hunt is complete.
   */
  Optional<TrialId> next(int running) {
    if (running > 0 && running >= concurrency) {
      return Optional.empty();
    }
    if (leftInBlock == 0 || schedule.peek(this::hasCurrentConcurrency).isEmpty()) {
      OptionalInt due = schedule.peek(point -> true);
      if (due.isEmpty()) {
        return Optional.empty();
      }
      int wanted = plan.concurrencyOf(plan.points().get(due.getAsInt()));
      if (wanted != concurrency && running > 0) {
        return Optional.empty();
      }
      concurrency = wanted;
      leftInBlock = (long) TRIALS_PER_SLOT * concurrency;
    }
    leftInBlock--;
    return schedule.take(this::hasCurrentConcurrency);
  }

  private boolean hasCurrentConcurrency(Point point) {
    return plan.concurrencyOf(point) == concurrency;
  }
}
