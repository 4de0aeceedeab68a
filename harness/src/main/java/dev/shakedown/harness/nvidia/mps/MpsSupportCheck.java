package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.Params;
import dev.shakedown.harness.SupportCheck.Failure;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.Sandbox;
import dev.shakedown.harness.nvidia.CudaFaults;
import dev.shakedown.harness.nvidia.CudaVariables;
import dev.shakedown.harness.nvidia.Gpu;
import dev.shakedown.harness.nvidia.GpuAxis;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Attaches one client to a private daemon, once, to learn whether MPS can work on this host. The
 * client launches no kernel.
 */
public final class MpsSupportCheck {
  private static final Duration MAX_STALL = Duration.ofSeconds(20);

  private final Host host;
  private boolean tried;
  private @Nullable Failure failure;

  private MpsSupportCheck(Host host) {
    this.host = host;
  }

  public static MpsSupportCheck of(Host host) {
    return host.fact(MpsSupportCheck.class, MpsSupportCheck::new);
  }

  /**
   * Returns why this host does not support the point's private MPS. The result is empty if MPS
   * works, and also if it is broken, so that the trials run and fail.
   */
  public synchronized Optional<Failure> check(Params params, GpuUse use, Duration stall) {
    if (use.sharing() != Sharing.MPS || GpuInventory.of(host).cuda().state().isBroken()) {
      return Optional.empty();
    }
    if (!tried) {
      tried = true;
      failure = tryOn(GpuAxis.gpusOf(params, use), Collections.min(List.of(stall, MAX_STALL)));
    }
    return Optional.ofNullable(failure);
  }

  /** Explains, by the server's log, why a client got no context. Returns null if MPS is broken. */
  static @Nullable Failure explain(ServerLog log, Optional<String> shortage, boolean sandboxed) {
    if (log.failedWhileRunning()) {
      return null;
    }
    if (shortage.isPresent()) {
      return new Failure("the MPS server cannot make shared memory: " + shortage.get(), true);
    }
    String serversReason = log.whyNotStarted() == null ? "" : " (" + log.whyNotStarted() + ")";
    if (sandboxed) {
      return new Failure(
          "MPS does not work in this gVisor sandbox, though CUDA does" + serversReason, true);
    }
    if (log.unsupported()) {
      return new Failure(
          "the driver says that it does not support MPS here, and Shakedown cannot tell why"
              + serversReason,
          false);
    }
    return null;
  }

  private @Nullable Failure tryOn(List<Gpu> gpus, Duration stall) {
    Map<String, String> withoutMps = new HashMap<>(CudaVariables.forGpus(gpus));
    Deadlines deadlines = new Deadlines(stall, stall.multipliedBy(2));
    try (Supervisor supervisor = host.openSupervisor()) {
      withoutMps.putAll(CudaVariables.localCache(host, supervisor));
      Failure underMps = tryUnderMps(supervisor, withoutMps, deadlines);
      // A GPU that gives no context even without MPS is at fault itself.
      return underMps != null && givesAContext(supervisor, withoutMps, deadlines) ? underMps : null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private @Nullable Failure tryUnderMps(
      Supervisor supervisor, Map<String, String> variables, Deadlines deadlines)
      throws IOException {
    StopTimeouts stopTimeouts = StopTimeouts.forMpsClient(MAX_STALL);
    try (Mps mps = new Mps(host, supervisor, false, variables, stopTimeouts.untilSignal())) {
      mps.restart();
      try (TrialProcesses processes = new TrialProcesses(supervisor, deadlines, () -> false)) {
        Child client =
            processes.start(
                holdingAContext(Sharing.MPS).variables(mps.variables()).with(stopTimeouts));
        client.expectFault(fault -> CudaFaults.wasRefusedAContext(client, fault));
        if (!client.awaitIdleOrExit()) {
          ServerLog log = mps.serverLog();
          return explain(log, HostShortage.find(log), Sandbox.isGvisor());
        }
        if (new DriverLog(host).isKept()) {
          mps.logSettings();
        }
        return null;
      }
    } catch (TrialEnded broken) {
      return null;
    }
  }

  private static boolean givesAContext(
      Supervisor supervisor, Map<String, String> variables, Deadlines deadlines)
      throws IOException {
    try (TrialProcesses processes = new TrialProcesses(supervisor, deadlines, () -> false)) {
      return processes
          .start(holdingAContext(Sharing.TIME_SLICE).variables(variables))
          .awaitIdleOrExit();
    } catch (TrialEnded broken) {
      return false;
    }
  }

  private static Launch holdingAContext(Sharing sharing) {
    return new Clients(sharing, 1).probe("first client").option("hold", "context");
  }
}
