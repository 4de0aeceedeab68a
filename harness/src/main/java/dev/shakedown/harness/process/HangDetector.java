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

  private final long stall;
  private final long timeout;
  private long deadline;
  private long lastLook;
  private long watchingSince;

  record Alarm(Fault fault, @Nullable ChildState child) {}

  HangDetector(Deadlines deadlines, long now) {
    stall = deadlines.stall().toNanos();
    timeout = deadlines.timeout().toNanos();
    deadline = now + timeout;
    lastLook = now;
    watchingSince = now;
  }

  /** The children are those that are not yet gone. */
  @Nullable Alarm look(long now, Collection<ChildState> children) {
    if (now - lastLook
        > SuspendTimer.SHORTEST) { // progress may be waiting in the pipe, or held up by it
      deadline += now - lastLook;
      watchingSince = now;
    }
    lastLook = now;

    ChildState quietest =
        children.stream()
            .filter(ChildState::busy)
            .min(Comparator.comparingLong(child -> child.progressedAt))
            .orElse(null);
    if (quietest != null && silence(quietest, now) >= stall) {
      return hung(quietest, now);
    }
    if (now < deadline) {
      return null;
    }
    if (quietest == null) {
      if (children.stream().anyMatch(child -> !child.running())) {
        return null; // its keeper is about to say whether it leaked
      }
      quietest =
          children.stream().max(Comparator.comparingLong(child -> child.progressedAt)).orElse(null);
    }
    if (quietest != null && silence(quietest, now) >= timeout / 2) {
      return hung(quietest, now);
    }
    Fault slow = Fault.of(Outcome.SLOW, Cause.TIMEOUT).withWait(Duration.ofNanos(timeout));
    return new Alarm(quietest == null ? slow : quietest.locate(slow), quietest);
  }

  private long silence(ChildState child, long now) {
    return now - Math.max(child.progressedAt, watchingSince);
  }

  private Alarm hung(ChildState child, long now) {
    Cause cause = child.signalledAt == 0 ? Cause.NO_PROGRESS : Cause.DID_NOT_STOP;
    Fault hang = Fault.of(Outcome.HUNG, cause).withWait(Duration.ofNanos(silence(child, now)));
    return new Alarm(child.locate(hang), child);
  }
}
