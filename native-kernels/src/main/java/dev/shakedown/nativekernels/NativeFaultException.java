package dev.shakedown.nativekernels;

/** A call in one of the native libraries failed, or gave a wrong answer. */
public final class NativeFaultException extends RuntimeException {
  private final String outcome;

  NativeFaultException(String outcome, String message) {
    super(message);
    this.outcome = outcome;
  }

  /** The libraries report a fault as an outcome, a space and a message. */
  static NativeFaultException parse(String report) {
    String[] parts = report.split(" ", 2);
    return new NativeFaultException(parts[0], parts[1]);
  }

  /** Returns the outcome of the trial, such as {@code wrong} or {@code failed}. */
  public String outcome() {
    return outcome;
  }
}
