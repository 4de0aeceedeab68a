package dev.shakedown.harness.process;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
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
    String who = quietest == null ? "the trial" : quietest.whereabouts();
    return new Alarm(
        new Fault(
            Outcome.SLOW,
            who,
            who
                + " was still working at the timeout of "
                + Formats.round((double) timeout, Formats.NANOS)),
        quietest);
  }

  private long silence(ChildState child, long now) {
    return now - Math.max(child.progressedAt, watchingSince);
  }

  private Alarm hung(ChildState child, long now) {
    String who =
        child.whereabouts() + (child.signalledAt == 0 ? "" : ", after it was told to stop");
    return new Alarm(
        new Fault(
            Outcome.HUNG,
            who,
            who
                + ": no progress for "
                + Formats.round((double) silence(child, now), Formats.NANOS)),
        child);
  }
}
