package dev.shakedown.harness.process;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;

/** Unwinds the body of a trial that has gone wrong. The harness catches it and cleans up. */
public final class TrialEnded extends RuntimeException {
  // Not the record itself: a stock JMH fork serializes this exception for its parent.
  private final Outcome outcome;
  private final String signature;
  private final String detail;

  public TrialEnded(Outcome outcome, String message) {
    this(Fault.of(outcome, message));
  }

  public TrialEnded(Fault fault) {
    super(fault.outcome() + ": " + fault.detail(), null, false, false);
    outcome = fault.outcome();
    signature = fault.signature();
    detail = fault.detail();
  }

  public Fault fault() {
    return new Fault(outcome, signature, detail);
  }
}
