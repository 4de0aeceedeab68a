package dev.shakedown.harness.process;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;

/** Unwinds the body of a trial that has gone wrong. The harness catches it and cleans up. */
public final class TrialEnded extends RuntimeException {
  private final Fault fault;

  public TrialEnded(Outcome outcome, String message) {
    this(Fault.of(outcome, message));
  }

  public TrialEnded(Fault fault) {
    super(fault.toString(), null, false, false);
    this.fault = fault;
  }

  public Fault fault() {
    return fault;
  }
}
