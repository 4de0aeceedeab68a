package dev.shakedown.harness.run;

import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.results.model.TrialId;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.OptionalLong;
import java.util.Queue;

/**
 * Passes finished trials to the recorder, in order, and holds the one rule for cancellation.
 *
 * <p>A scheduler that cancels a job signals all its processes, and Shakedown's own signal may come
 * last. So a failure that such a signal could have caused waits here until its deadline. If
 * Shakedown is told to stop by then, the trial counts as interrupted and not as failed.
 */
public final class PendingResults {
  private final Clock clock;
  private final TrialRecorder recorder;
  private final Cancellation cancellation;
  private final Queue<Entry> waiting = new ArrayDeque<>();
  private boolean anyInterrupted;

  private record Entry(TrialId id, long beganNs, long endedNs, TrialResult result) {
    boolean isDueAt(long nowNs) {
      return result.cancellationDeadlineNs().orElse(nowNs) <= nowNs;
    }
  }

  public PendingResults(Clock clock, TrialRecorder recorder, Cancellation cancellation) {
    this.clock = clock;
    this.recorder = recorder;
    this.cancellation = cancellation;
  }

  /** Takes a trial that began and ended at these times of {@link Clock#nanoTime}. */
  public void add(TrialId id, long beganNs, long endedNs, TrialResult result) throws IOException {
    waiting.add(new Entry(id, beganNs, endedNs, result));
    recordDue();
  }

  /** Records the trials whose deadlines have passed. It does not wait. */
  public void recordDue() throws IOException {
    long nowNs = clock.nanoTime();
    while (!waiting.isEmpty() && waiting.element().isDueAt(nowNs)) {
      record(waiting.remove());
    }
  }

  /** Records every trial, and waits for their deadlines where it must. */
  public void recordAll() throws IOException {
    while (!waiting.isEmpty()) {
      record(waiting.remove());
    }
  }

  /** Returns whether any trial has been interrupted, so that the run is not complete. */
  public boolean anyInterrupted() {
    return anyInterrupted;
  }

  private void record(Entry entry) throws IOException {
    TrialResult result = entry.result();
    OptionalLong deadline = result.cancellationDeadlineNs();
    if (result.interrupted()
        || (deadline.isPresent() && cancellation.isRequestedBy(deadline.getAsLong()))) {
      anyInterrupted = true;
      recorder.recordUnfinished(entry.id(), entry.beganNs(), entry.endedNs(), result);
    } else {
      recorder.record(entry.id(), entry.beganNs(), entry.endedNs(), result);
    }
  }
}
