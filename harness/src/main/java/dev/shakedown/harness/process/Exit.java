package dev.shakedown.harness.process;

import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Signals;

/**
 * How a process ended. Unlike an exit code, it tells {@code exit 139} from SIGSEGV.
 *
 * @param signal the signal that killed it, or 0 if it exited with {@code status}
 * @param at the {@link Clock#nanoTime} at which it ended
 */
public record Exit(int status, int signal, long at) {

  /** Returns whether it ended as all processes do when a scheduler cancels their job. */
  boolean looksCancelled() {
    return Signals.cancelsAJob(signal) || Signals.cancelsAJob(status - 128);
  }

  /** Returns this exit as a fault: a crash if a signal caused it, and otherwise a failure. */
  public Fault toFault(String role) {
    if (signal != 0) {
      return Fault.of(Outcome.CRASHED, Cause.KILLED).withRole(role).withSignal(signal);
    }
    return Fault.of(Outcome.FAILED, Cause.EXITED).withRole(role).withCode(status);
  }

  @Override
  public String toString() {
    return signal == 0 ? "exited with status " + status : "died of " + Signal.nameOf(signal);
  }
}
