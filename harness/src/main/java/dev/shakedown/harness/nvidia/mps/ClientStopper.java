package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.Params;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.StopMethod;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.nvidia.CudaFaults;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Outcome;
import java.util.Optional;

/** Stops a client in any of the ways of {@link StopMethod}, including the one that needs MPS. */
public final class ClientStopper {
  private ClientStopper() {}

  /** Returns why this host cannot stop the point's clients in its way, or empty if it can. */
  public static Optional<String> skipReason(Params params) {
    return skipReason(params.host(), params.value(StopMethod.AXIS), params.value(Sharing.AXIS));
  }

  public static Optional<String> skipReason(Host host, StopMethod how, Sharing sharing) {
    if (how == StopMethod.TERMINATE_CLIENT && sharing.isMps()) {
      return MpsSupport.of(host).whyMissing(sharing, MpsSupport.Feature.TERMINATE_CLIENT);
    }
    return Optional.empty();
  }

  /** Stops a client now, and returns that time in nanoseconds. The client may end a while later. */
  public static long stop(Trial trial, Child client, StopMethod how) {
    if (how != StopMethod.TERMINATE_CLIENT) {
      client.signal(how.signal());
      return client.signalledAt();
    }
    long beganNs = trial.clock().nanoTime();
    long pid = client.pid();
    // Its next call to CUDA will get an error.
    client.expectFault(fault -> fault.outcome() == Outcome.FAILED);
    boolean attached = CudaFaults.hasContext(client);
    boolean terminated = trial.monitor(MpsMonitor.class).mps().terminate(pid);
    if (attached && !terminated) {
      throw new TrialEnded(
          Outcome.ERROR,
          "terminate_client cannot be used: the daemon does not know the client by its pid here");
    }
    // A client that has not attached yet might do so before a signal reached it.
    client.signal(terminated ? how.signal() : Signal.FINISH);
    return beganNs;
  }
}
