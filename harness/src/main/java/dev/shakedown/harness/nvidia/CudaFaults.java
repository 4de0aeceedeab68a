package dev.shakedown.harness.nvidia;

import dev.shakedown.harness.process.Child;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import java.util.OptionalLong;

/** Reads what a client has reported about its calls to CUDA. */
public final class CudaFaults {
  private CudaFaults() {}

  /** Returns the code of the CUDA error that a client's fault reports, if it reports one. */
  public static OptionalLong errorCode(Fault fault) {
    Integer code = fault.code();
    return fault.cause() == Cause.REPORTED && code != null
        ? OptionalLong.of(code)
        : OptionalLong.empty();
  }

  public static boolean hasContext(Child client) {
    return client.values().containsKey("multiprocessors");
  }

  /** Returns whether the client's fault is that CUDA gave it an error instead of a context. */
  public static boolean wasRefusedAContext(Child client, Fault fault) {
    return errorCode(fault).isPresent() && !hasContext(client);
  }
}
