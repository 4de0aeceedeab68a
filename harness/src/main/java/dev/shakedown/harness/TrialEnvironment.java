package dev.shakedown.harness;

import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.Gpu;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.gpu.Gpus;
import dev.shakedown.harness.nvidia.GpuMonitor;
import dev.shakedown.harness.nvidia.mps.Mps;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.ports.PortCounter;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.HuntSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** What stands around a trial: its network, and on a GPU its telemetry and any MPS. */
final class TrialEnvironment implements AutoCloseable {
  private static final Duration MIN_DRAIN = Duration.ofSeconds(3);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);
  private static final int LOOKS = 6;
  private static final int RESTARTS = 2;

  final GpuMonitor telemetry;
  final @Nullable Mps mps;
  final PortCounter ports;

  /** Why the trial has failed before it may start; null if it may start. */
  final @Nullable Fault earlyFault;

  private final GpuUse use;
  private final Map<String, String> variables = new HashMap<>();
  private final StopTimeouts clientPatience;
  private final Supervisor supervisor;
  private final Deadlines deadlines;
  private final Cancellation cancellation;

  /**
   * Throws {@link GpuBusyException} rather than let a trial that needs a vacant GPU run on any
   * other.
   */
  TrialEnvironment(
      Spec spec,
      Params params,
      Deadlines deadlines,
      Supervisor supervisor,
      Cancellation cancellation)
      throws IOException {
    this.supervisor = supervisor;
    this.deadlines = deadlines;
    this.cancellation = cancellation;
    use = spec.gpuUse(params);
    List<Gpu> gpus = use.equals(GpuUse.NONE) ? List.of() : Gpus.of(params.value(Gpus.AXIS), use);
    if (hasGpu()) {
      variables.putAll(Gpus.variables(gpus));
      variables.putAll(Gpus.localCache(supervisor));
    }
    // A stall that is too short must not cut off a healthy client, unless a wedge is allowed
    // anyway.
    Duration leastDrain = spec.isDisruptive(params) ? MIN_DRAIN : spec.deadlinesFor(params).stall();
    clientPatience =
        StopTimeouts.forMpsClient(Collections.max(List.of(leastDrain, deadlines.stall())));
    boolean needsVacancy = spec.isDisruptive(params) || (use.isAlone() && !gpus.isEmpty());
    telemetry = needsVacancy ? watchOnceVacant(gpus) : watch(gpus);
    earlyFault = needsVacancy ? telemetry.fault(true).orElse(null) : null;
    mps =
        use.sharing().isMps() && earlyFault == null
            ? new Mps(
                supervisor,
                use.sharing() == Sharing.MPS_SITE,
                variables,
                clientPatience.untilSignal())
            : null;
    ports = new PortCounter(Network.of(params), spanOf(spec, params), supervisor);
  }

  boolean hasGpu() {
    return !use.equals(GpuUse.NONE);
  }

  Launch configure(Launch launch) {
    return ports.configure(
        mps == null
            ? launch.variables(variables)
            : launch.variables(mps.variables()).with(clientPatience));
  }

  /** Restarts MPS, and returns how long it was until a probe had a right answer; or empty. */
  Optional<Duration> recover(Mps hung, List<TimelineEntry> moments) throws IOException {
    long began = System.nanoTime();
    for (int restart = 0; restart < (hung.isSite() ? 1 : RESTARTS); restart++) {
      TrialProcesses processes = new TrialProcesses(supervisor, deadlines, cancellation::happened);
      try (hung;
          processes) {
        hung.restart();
        Child probe =
            processes
                .start(configure(new Clients(use.sharing(), 1).probe("recovery probe")))
                .awaitSuccess();
        return Optional.of(Duration.ofNanos(Clients.firstResultAt(probe) - began));
      } catch (TrialEnded e) {
        processes.fail(e.fault());
      } catch (CancellationException e) {
        break;
      } finally {
        moments.addAll(processes.moments());
      }
    }
    return Optional.empty();
  }

  boolean hasSurvivors() {
    return telemetry.hasSurvivors() || (mps != null && mps.hasSurvivors());
  }

  @Override
  public void close() {
    try (telemetry;
        ports) {
      if (mps != null) {
        mps.close();
      }
    }
  }

  private static PortCounter.Span spanOf(Spec spec, Params params) {
    boolean aboutPorts =
        params.has(Network.RANGE) || params.canonical().containsKey(HuntSpec.CONCURRENCY);
    return spec.isBenchmark()
        ? PortCounter.Span.NEVER
        : aboutPorts ? PortCounter.Span.FOR_A_TRIAL : PortCounter.Span.IF_IT_LASTS;
  }

  private GpuMonitor watch(List<Gpu> gpus) throws IOException {
    return GpuMonitor.start(
        gpus, use.sharing() == Sharing.MPS_SITE, supervisor, deadlines.stall(), cancellation);
  }

  /** Such a GPU fails its own trial, which must not stop the trials of the other GPUs. */
  private static boolean hasFailed(GpuMonitor watching) {
    return watching.fault(true).isPresent();
  }

  /** NVML may go on listing the last trial's server, or its memory, for a moment. */
  private GpuMonitor watchOnceVacant(List<Gpu> gpus) throws IOException {
    for (int look = 1; ; look++) {
      GpuMonitor watching = watch(gpus);
      if (watching.showsVacancy() || hasFailed(watching) || cancellation.happened()) {
        return watching;
      }
      watching.close();
      if (look == LOOKS || cancellation.happensWithin(BETWEEN_LOOKS)) {
        throw new GpuBusyException();
      }
    }
  }
}
