package dev.shakedown.harness.process;

import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Tells when a trial has hung or run out of time. It must be consulted several times a second. */
final class HangDetector {

  private final long stallNs;
  private final long timeoutNs;
  private long deadlineNs;
  private long lastCheckNs;
  private long watchingSinceNs;

  record Alarm(Fault fault, @Nullable ChildState child) {}

  HangDetector(Deadlines deadlines, long now) {
    stallNs = deadlines.stall().toNanos();
    timeoutNs = deadlines.timeout().toNanos();
    deadlineNs = now + timeoutNs;
    lastCheckNs = now;
    watchingSinceNs = now;
  }

  /** The children are those that are not yet gone. */
  @Nullable Alarm check(long now, Collection<ChildState> children) {
    if (now - lastCheckNs
        > SuspendTimer.MIN_SUSPENSION_NS) { // progress may be waiting in the pipe, or held up by it
      deadlineNs += now - lastCheckNs;
      watchingSinceNs = now;
    }
    lastCheckNs = now;

    ChildState quietest =
        children.stream()
            .filter(ChildState::isBusy)
            .min(Comparator.comparingLong(child -> child.lastProgressNs))
            .orElse(null);
    if (quietest != null && silenceNs(quietest, now) >= stallNs) {
      return hung(quietest, now);
    }
    if (now < deadlineNs) {
      return null;
    }
    if (quietest == null) {
      if (children.stream().anyMatch(child -> !child.isRunning())) {
        return null; // its keeper is about to say whether it leaked
      }
      quietest =
          children.stream()
              .max(Comparator.comparingLong(child -> child.lastProgressNs))
              .orElse(null);
    }
    if (quietest != null && silenceNs(quietest, now) >= timeoutNs / 2) {
      return hung(quietest, now);
    }
    Fault slow = Fault.of(Outcome.SLOW, Cause.TIMEOUT).withWait(Duration.ofNanos(timeoutNs));
    return new Alarm(quietest == null ? slow : quietest.locate(slow), quietest);
  }

  private long silenceNs(ChildState child, long now) {
    return now - Math.max(child.lastProgressNs, watchingSinceNs);
  }

  private Alarm hung(ChildState child, long now) {
    Cause cause = child.signalledAtNs == 0 ? Cause.NO_PROGRESS : Cause.DID_NOT_STOP;
    Fault hang = Fault.of(Outcome.HUNG, cause).withWait(Duration.ofNanos(silenceNs(child, now)));
    return new Alarm(child.locate(hang), child);
  }
}
