package dev.shakedown.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.shakedown.nativekernels.NativeFaultException;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;

/** Turns the report of a native library into a fault. */
final class NativeFaults {
  private NativeFaults() {}

  static Fault of(NativeFaultException report) {
    return Fault.of(
        Outcome.named(report.outcome()).orElseThrow(), requireNonNull(report.getMessage()));
  }
}
