package dev.shakedown.harness;

import java.util.Optional;

/**
 * One benchmark or stress test. Annotate an implementation with
 * {@code @AutoService(Scenario.class)} and it appears in {@code shakedown list}.
 */
public interface Scenario {
  Spec spec();

  /**
   * Runs one trial, which is {@code ok} if this returns and no child has gone wrong. The harness
   * takes care of the deadlines, the evidence and the clean-up.
   */
  void run(Trial trial);

  /**
   * Returns the trial as a plain command, for a bundle's reproducer, or empty if it cannot run
   * without Shakedown.
   */
  default Optional<ShellTrial> inShell(Params params) {
    return Optional.empty();
  }
}
