package dev.shakedown.harness.nvidia;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.monitor.CannotStartTrialException;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.monitor.TrialMonitor;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.finding.Xid;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives one trial of a scenario its GPUs, records their telemetry, and stops the trial when one of
 * them reports an error.
 */
public final class GpuMonitor implements TrialMonitor {
  /** NVML may go on listing the last trial's MPS server, or its memory, for a moment. */
  private static final int MAX_IDLE_CHECKS = 6;

  private static final Duration IDLE_CHECK_INTERVAL = Duration.ofMillis(500);

  private final Clock clock;
  private final long beganNs;
  private final Map<String, String> variables;
  private final Settings settings;
  private final Map<GpuWatcher, List<GpuSample>> samples = new LinkedHashMap<>();
  private OptionalLong stopAtNs = OptionalLong.empty();

  /**
   * How the trial uses its GPUs.
   *
   * @param needsIdleGpus whether it may start only if no process at all uses them
   * @param killsClients whether it stops clients that have work in flight, which causes Xids
   * @param stall the time that one call to NVML may take
   */
  public record Settings(
      boolean underSiteMps, boolean needsIdleGpus, boolean killsClients, Duration stall) {}

  private GpuMonitor(Clock clock, Map<String, String> variables, Settings settings) {
    this.clock = clock;
    this.beganNs = clock.nanoTime();
    this.variables = variables;
    this.settings = settings;
  }

  /**
   * Returns once each GPU has had its first sample. Throws {@link CannotStartTrialException} if the
   * trial needs idle GPUs, and NVML does not show that they are idle.
   *
   * @param variables the variables under which a process sees only these GPUs
   */
  public static GpuMonitor watch(
      GpuInventory inventory,
      List<Gpu> gpus,
      Map<String, String> variables,
      Settings settings,
      Supervisor supervisor,
      Cancellation cancellation)
      throws IOException {
    for (int check = 1; ; check++) {
      GpuMonitor monitor = new GpuMonitor(supervisor.clock(), variables, settings);
      monitor.startWatchers(inventory, gpus, supervisor, cancellation);
      // A GPU that has failed fails its own trial, and must not stop the trials of the others.
      if (!settings.needsIdleGpus()
          || monitor.gpusAreIdle()
          || monitor.faultIgnoringKills().isPresent()
          || cancellation.isRequested()) {
        return monitor;
      }
      monitor.close();
      if (check == MAX_IDLE_CHECKS || cancellation.awaitRequest(IDLE_CHECK_INTERVAL)) {
        throw new CannotStartTrialException(StopReason.GPU_IN_USE);
      }
    }
  }

  /** Fails a trial that needs idle GPUs if one has failed, since NVML cannot tell who uses it. */
  @Override
  public void start() {
    Optional<Fault> fault = faultIgnoringKills();
    if (settings.needsIdleGpus() && fault.isPresent()) {
      throw new TrialEnded(fault.get());
    }
  }

  @Override
  public Launch configure(Launch launch) {
    return launch.variables(variables);
  }

  @Override
  public Optional<Fault> poll() {
    boolean hasNewSamples = collectSamples();
    if (stopAtNs.isEmpty()) {
      if ((hasNewSamples || watcherFault().isPresent()) && fault(this::stopsTheTrial).isPresent()) {
        stopAtNs = OptionalLong.of(clock.nanoTime() + GpuErrors.GRACE.toNanos());
      }
      return Optional.empty();
    }
    return clock.nanoTime() >= stopAtNs.getAsLong() ? faultIgnoringKills() : Optional.empty();
  }

  @Override
  public Optional<Fault> finish(@Nullable Fault failure, Observations observations) {
    List<GpuWatcher> watchers = List.copyOf(samples.keySet());
    GpuWatcher.finishAll(watchers);
    collectSamples();

    List<GpuSample> all = allSamples();
    observations.addGpuSamples(all.stream().map(sample -> sample.since(beganNs)).toList());
    observations.addToTimeline(GpuErrors.timeline(all));
    observations.addEvidence(
        "telemetry.txt", watchers.stream().map(GpuWatcher::output).collect(joining("\n")));
    if (watchers.stream().anyMatch(GpuWatcher::hasSurvivors)) {
      observations.stopRun(StopReason.SURVIVOR);
    }
    // Cleaning up after a failure may kill clients too.
    return settings.killsClients() || failure != null ? faultIgnoringKills() : fault(xid -> true);
  }

  @Override
  public void close() {
    samples.keySet().forEach(GpuWatcher::close);
  }

  private void startWatchers(
      GpuInventory inventory, List<Gpu> gpus, Supervisor supervisor, Cancellation cancellation)
      throws IOException {
    if (gpus.isEmpty() || !inventory.nvml().listedAllDevices()) {
      return;
    }
    GpuWatcher.Purpose purpose =
        settings.underSiteMps()
            ? GpuWatcher.Purpose.TRIAL_UNDER_SITE_MPS
            : GpuWatcher.Purpose.TRIAL;
    for (Gpu gpu : gpus) {
      samples.put(
          new GpuWatcher(inventory, gpu, purpose, settings.stall(), supervisor, cancellation),
          new ArrayList<>());
    }
    samples.keySet().forEach(GpuWatcher::awaitFirstSample);
    collectSamples();
  }

  /** Returns whether there were any new samples. */
  private boolean collectSamples() {
    boolean any = false;
    for (Map.Entry<GpuWatcher, List<GpuSample>> watched : samples.entrySet()) {
      any |= watched.getValue().addAll(watched.getKey().takeSamples());
    }
    return any;
  }

  private List<GpuSample> allSamples() {
    return samples.values().stream().flatMap(List::stream).toList();
  }

  private boolean gpusAreIdle() {
    return GpuSample.values(allSamples(), GpuField.VACANT).min().orElse(0) == 1;
  }

  /**
   * A trial that kills clients is there to show whether the others then hang, so only an error of
   * the hardware stops it early. Any other Xid fails it at its end.
   */
  private boolean stopsTheTrial(long xid) {
    return settings.killsClients() ? Xid.pointsAtHardware(xid) : !Xid.followsAKill(xid);
  }

  /** Returns the fault without the Xids that killing a client causes. */
  private Optional<Fault> faultIgnoringKills() {
    return fault(xid -> !Xid.followsAKill(xid));
  }

  /** Returns the first GPU's error, accompanied by those of the others. */
  private Optional<Fault> fault(LongPredicate xidCounts) {
    List<Fault> errors = new ArrayList<>();
    samples.forEach(
        (watcher, ofGpu) ->
            GpuErrors.in(watcher.gpu().index(), ofGpu, xidCounts).ifPresent(errors::add));
    return errors.isEmpty() ? watcherFault() : errors.stream().reduce(Fault::withAccompanying);
  }

  private Optional<Fault> watcherFault() {
    return samples.keySet().stream().flatMap(watcher -> watcher.fault().stream()).findFirst();
  }
}
