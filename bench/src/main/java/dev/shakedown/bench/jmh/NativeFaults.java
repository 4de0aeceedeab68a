package dev.shakedown.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.shakedown.nativekernels.NativeFaultException;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;

/** Turns an exception from a native library into a fault. */
final class NativeFaults {
  private NativeFaults() {}

  static Fault of(NativeFaultException exception) {
    return Fault.of(
        Outcome.named(exception.outcome()).orElseThrow(), requireNonNull(exception.getMessage()));
  }
}
