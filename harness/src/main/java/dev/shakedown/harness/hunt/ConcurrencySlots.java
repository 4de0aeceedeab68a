package dev.shakedown.harness.hunt;

import dev.shakedown.harness.run.Schedule;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.TrialId;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Says which trial may start. Variants of one concurrency share its lanes, and so the same load.
 * Different concurrencies cannot, and take turns in blocks.
 */
final class ConcurrencySlots {
  /** Trials for each lane in a block: enough that most of them run beside a full house. */
  private static final int TRIALS_PER_SLOT = 8;

  private final Plan plan;
  private final Schedule schedule;
  private int concurrency;
  private long leftInBlock;

  ConcurrencySlots(Plan plan, Schedule schedule) {
    this.plan = plan;
    this.schedule = schedule;
  }

  /** Empty if a trial must end first; with none in flight, it means that the hunt is complete. */
  Optional<TrialId> next(int inFlight) {
    if (inFlight > 0 && inFlight >= concurrency) {
      return Optional.empty();
    }
    if (leftInBlock == 0 || schedule.peek(this::hasCurrentConcurrency).isEmpty()) {
      OptionalInt due = schedule.peek(point -> true);
      if (due.isEmpty()) {
        return Optional.empty();
      }
      int wanted = plan.concurrencyOf(plan.points().get(due.getAsInt()));
      if (wanted != concurrency && inFlight > 0) {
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
