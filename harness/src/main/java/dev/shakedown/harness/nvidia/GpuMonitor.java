package dev.shakedown.harness.nvidia;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.gpu.Gpu;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.ProcessOutput;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches a trial's GPUs from children of its own, which no evidence or usage of the trial counts.
 */
public final class GpuMonitor implements AutoCloseable {
  /**
   * Xid 45 is the driver clearing away a client that was killed. Xid 43 is a fault of a program
   * that leaves the GPU healthy, which the bystanders of a killed MPS client may have.
   */
  private static final Set<Long> XIDS_OF_A_STOP = Set.of(43L, 45L);

  private final long began = System.nanoTime();
  private final Map<String, Child> watchers = new LinkedHashMap<>();
  private final TrialProcesses processes;

  private GpuMonitor(TrialProcesses processes) {
    this.processes = processes;
  }

  /** Returns once each GPU has had its first sample, or its watcher has gone wrong. */
  public static GpuMonitor start(
      List<Gpu> gpus,
      boolean underSiteMps,
      Supervisor supervisor,
      Duration stall,
      Cancellation cancellation)
      throws IOException {
    Duration allowed =
        gpus.isEmpty() ? stall : stall.plus(GpuInventory.ofHost().timeToStartOthers());
    GpuMonitor gpuMonitor =
        new GpuMonitor(
            new TrialProcesses(
                supervisor, new Deadlines(allowed, Deadlines.NEVER), cancellation::happened));
    if (!gpus.isEmpty() && GpuInventory.ofHost().nvml().isWhole()) {
      gpus.forEach(
          gpu ->
              gpuMonitor.watchers.put(
                  gpu.index(),
                  gpuMonitor.processes.start(
                      watcher(gpu).option("site-mps", underSiteMps ? 1 : 0))));
      gpuMonitor.withEach(Child::awaitIdle);
    }
    return gpuMonitor;
  }

  /** Has the last samples taken. Call it once the trial's processes have gone. */
  public void finish() {
    withEach(watcher -> watcher.signal(Signal.FINISH));
    withEach(Child::awaitSuccess);
    close();
  }

  public List<GpuSample> samples() {
    return watchers.entrySet().stream()
        .flatMap(
            watcher ->
                watcher.getValue().samples().stream().map(line -> parse(watcher.getKey(), line)))
        .toList();
  }

  /** Whether the samples so far show that no process at all uses the GPUs. */
  public boolean showsVacancy() {
    return GpuSample.values(samples(), GpuField.VACANT).min().orElse(0) == 1;
  }

  /** An Xid, an uncorrected ECC error, or NVML's own failure. */
  public Optional<Fault> fault(boolean clientsWereKilled) {
    for (Map.Entry<String, List<GpuSample>> gpu : GpuSample.byGpu(samples()).entrySet()) {
      Fault error = errorOf(gpu.getKey(), gpu.getValue(), clientsWereKilled);
      if (error != null) {
        return Optional.of(error);
      }
    }
    Fault ofWatcher = processes.fault();
    // A watcher reports NVML's code only for an error that concerns its own GPU.
    if (ofWatcher != null && ofWatcher.cause() == Cause.REPORTED && ofWatcher.code() != null) {
      return Optional.of(ofWatcher.withCause(Cause.GPU_UNUSABLE));
    }
    return Optional.ofNullable(ofWatcher);
  }

  /** The Xids. Each is timed by when it was heard, up to a tenth of a second late. */
  public List<TimelineEntry> moments() {
    return samples().stream()
        .filter(sample -> sample.get(GpuField.XID).isPresent())
        .map(
            sample ->
                new TimelineEntry(
                    began + sample.atNs(),
                    "GPU " + sample.gpu(),
                    "Xid " + sample.get(GpuField.XID).orElseThrow(),
                    !XIDS_OF_A_STOP.contains(sample.get(GpuField.XID).orElseThrow())))
        .toList();
  }

  /** What the watchers printed; empty if there were none. */
  public String transcript() {
    return processes.transcripts().stream().map(ProcessOutput::text).collect(joining("\n"));
  }

  public boolean hasSurvivors() {
    return processes.hasSurvivors();
  }

  @Override
  public void close() {
    processes.close();
  }

  private static @Nullable Fault errorOf(
      String gpu, List<GpuSample> samples, boolean clientsWereKilled) {
    List<Long> xids =
        GpuSample.values(samples, GpuField.XID)
            .filter(xid -> !(clientsWereKilled && XIDS_OF_A_STOP.contains(xid)))
            .distinct()
            .boxed()
            .toList();
    if (!xids.isEmpty()) {
      String error = xids.stream().map(String::valueOf).collect(joining(", ", "Xid ", ""));
      return gpuError(Cause.XID, error, gpu).withCode(xids.get(0).intValue());
    }
    if (GpuSample.rise(samples, GpuField.ECC_UNCORRECTED) > 0) {
      return gpuError(Cause.ECC_ERROR, "an uncorrected ECC error", gpu);
    }
    return null;
  }

  private static Fault gpuError(Cause cause, String error, String gpu) {
    return new Fault(Outcome.FAILED, error, error + " on GPU " + gpu).withCause(cause);
  }

  private static Launch watcher(Gpu gpu) {
    Gpu whole = GpuInventory.ofHost().gpu(gpu.parent()).orElseThrow();
    Launch launch =
        Launch.announcing(gpu + " telemetry", NativeFile.TELEMETRY)
            .option("uuid", whole.uuid().orElse(""))
            .option("index", whole.fact(Gpu.NVML_INDEX).orElse("-1"))
            .option("display", gpu.drivesDisplay() ? 1 : 0)
            .option("family", ProcessHandle.current().pid());
    return gpu.parent().equals(gpu.index())
        ? launch
        : launch.option("mig", gpu.index().replaceFirst(".*:", ""));
  }

  private void withEach(Consumer<Child> step) {
    try {
      watchers.values().forEach(step);
    } catch (TrialEnded e) {
      processes.fail(e.fault());
    } catch (CancellationException e) {
      processes.stop(); // which still lets each take its last sample
    }
  }

  /** The line is {@code at=TIME} and then the readings. */
  private GpuSample parse(String gpu, String line) {
    List<String[]> pairs = Stream.of(line.split(" ")).map(pair -> pair.split("=", 2)).toList();
    Map<GpuField, Long> readings = new EnumMap<>(GpuField.class);
    pairs.stream()
        .skip(1)
        .forEach(
            pair ->
                readings.put(
                    GpuField.valueOf(pair[0].toUpperCase(Locale.ROOT)),
                    Long.parseUnsignedLong(pair[1])));
    return new GpuSample(gpu, Long.parseLong(pairs.get(0)[1]) - began, readings);
  }
}
