package dev.shakedown.harness.monitor;

/** A monitor has found that the next trial must not start, so the run stops without it. */
public final class CannotStartTrialException extends RuntimeException {
  private final StopReason reason;

  public CannotStartTrialException(StopReason reason) {
    super(reason.name());
    this.reason = reason;
  }

  public StopReason reason() {
    return reason;
  }
}
