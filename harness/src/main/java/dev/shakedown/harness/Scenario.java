package dev.shakedown.harness;

import java.util.Optional;

/**
 * One benchmark or stress test. Annotate an implementation with
 * {@code @AutoService(Scenario.class)} and it appears in {@code shakedown list}.
 */
public interface Scenario {
  Spec spec();

  /**
   * The body of one trial. The trial is {@code ok} if this returns and no child has gone wrong. The
   * harness owns the deadlines, the evidence and the clean-up.
   */
  void run(Trial trial);

  /** The trial as a plain command, for the reproducer in a bundle; empty if it needs Shakedown. */
  default Optional<ShellTrial> inShell(Params params) {
    return Optional.empty();
  }
}
