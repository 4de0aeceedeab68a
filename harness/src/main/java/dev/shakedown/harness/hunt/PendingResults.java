package dev.shakedown.harness.hunt;

import dev.shakedown.harness.TrialResult;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.run.TrialRecorder;
import dev.shakedown.results.model.TrialId;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.OptionalLong;
import java.util.Queue;

/**
 * Trials on their way to the record, in order. A failure waits here until it is clear that no
 * cancellation of the job caused it, so that no lane has to.
 */
final class PendingResults {
  private final TrialRecorder recorder;
  private final Cancellation cancellation;
  private final Queue<Finished> waiting = new ArrayDeque<>();
  private boolean whole = true;

  private record Finished(
      TrialId turn, long began, long ended, TrialResult attempt, OptionalLong doubtedUntil) {}

  PendingResults(TrialRecorder recorder, Cancellation cancellation) {
    this.recorder = recorder;
    this.cancellation = cancellation;
  }

  void add(HuntTrial flight, long ended, TrialResult result) throws IOException {
    waiting.add(
        new Finished(
            flight.turn, flight.began, ended, result, Cancellation.doubtsUntil(flight.crew)));
    recordUpTo(System.nanoTime());
  }

  /** Records the trials that are past doubt at this {@link System#nanoTime}, which it waits for. */
  void recordUpTo(long time) throws IOException {
    while (!waiting.isEmpty() && waiting.element().doubtedUntil.orElse(time) <= time) {
      Finished trial = waiting.remove();
      if (trial.doubtedUntil.stream().anyMatch(cancellation::happensBy)) {
        whole = false;
      } else {
        recorder.record(trial.turn, trial.began, trial.ended, trial.attempt);
      }
    }
  }

  /** False if a trial has been dropped. */
  boolean isWhole() {
    return whole;
  }
}
