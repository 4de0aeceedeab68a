package dev.shakedown.harness.process;

import java.util.Set;

/**
 * A process's true wait status.
 *
 * @param signal the signal that killed it, or 0 if it exited with {@code status}
 * @param at on the clock of {@link System#nanoTime}
 */
public record Exit(int status, int signal, long at) {
  private static final Set<Integer> HUP_INT_TERM = Set.of(1, 2, 15);

  /** Whether it ended as all processes do when a scheduler cancels their job. */
  boolean looksCancelled() {
    return HUP_INT_TERM.contains(signal) || HUP_INT_TERM.contains(status - 128);
  }

  @Override
  public String toString() {
    return signal == 0 ? "exited with status " + status : "died of " + Signal.nameOf(signal);
  }
}
