package dev.shakedown.harness.nvidia;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.gpu.Gpu;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.SystemClock;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This host's GPUs, and the health of their driver.
 *
 * @param disagreements between CUDA and NVML; null unless both gave a whole list
 * @param unlisted the signs of GPUs that the kernel has and NVML does not
 */
public record GpuInventory(
    DriverProbeResult cuda,
    DriverProbeResult nvml,
    List<Gpu> gpus,
    @Nullable List<String> disagreements,
    List<String> unlisted) {
  /** With this, a hang on a node with one GPU shows within 30 s. */
  private static final Duration STALL_FOR_ONE_GPU = Duration.ofSeconds(24);

  /**
   * Without persistence mode, one call starts every GPU of the node in turn. Eight A100s have been
   * reported to take over 25 s, so this is about twice what each needs.
   */
  private static final Duration START_OF_A_GPU = Duration.ofSeconds(8);

  private static final Path ROOT = Path.of("/");

  /** The time that one call may take on this host. */
  public static final Duration DEFAULT_STALL =
      stallFor(new DeviceFiles(ROOT, STALL_FOR_ONE_GPU).count());

  private static @Nullable GpuInventory remembered;
  private static Duration allowed = DEFAULT_STALL;

  /** Gives the calls of {@link #ofHost} this long, if that is longer than usual. */
  public static synchronized void allow(Duration stall) {
    allowed = Collections.max(List.of(DEFAULT_STALL, stall));
  }

  /** Probes the first time that it is asked, so that a plan and its inventory agree. */
  public static synchronized GpuInventory ofHost() {
    if (remembered == null) {
      remembered = probe(allowed);
    }
    return remembered;
  }

  /**
   * Probes both libraries at once, each in a child. The stall is the time that one call may take.
   */
  public static GpuInventory probe(Duration stall) {
    try (Supervisor supervisor = Supervisor.open(new SystemClock())) {
      FutureTask<DriverProbeResult> nvml =
          new FutureTask<>(() -> DriverLibrary.NVML.ask(supervisor, stall));
      new Thread(nvml, "NVML probe").start();
      DriverProbeResult cuda = DriverLibrary.CUDA.ask(supervisor, stall);
      return of(
          cuda, nvml.get(), System.getenv("CUDA_VISIBLE_DEVICES"), new DeviceFiles(ROOT, stall));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (ExecutionException e) {
      throw new UncheckedIOException(new IOException(requireNonNull(e.getCause()).getMessage(), e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  static GpuInventory of(
      DriverProbeResult cuda, DriverProbeResult nvml, @Nullable String visible, DeviceFiles files) {
    GpuListMerger merger = new GpuListMerger(cuda, nvml, visible);
    List<Gpu> gpus = merger.gpus().stream().map(files::withSlot).toList();
    DriverProbeResult judged = cuda;
    if (cuda.state() == DriverProbeResult.State.ABSENT && merger.hidesAll()) {
      judged =
          cuda.in(
              cuda.state(),
              "CUDA_VISIBLE_DEVICES="
                  + Formats.shellWord(String.valueOf(visible))
                  + " names no GPU");
    } else if (cuda.state() == DriverProbeResult.State.ABSENT) {
      judged =
          gpus.stream()
              .filter(Gpu::allotted)
              .findFirst()
              .map(gpu -> "NVML lists " + gpu)
              .or(() -> nvml.isWhole() && !gpus.isEmpty() ? Optional.empty() : files.signOfAGpu())
              .map(sign -> cuda.in(DriverProbeResult.State.ERROR, sign + ", but " + cuda.detail()))
              .orElse(cuda);
    }
    return new GpuInventory(
        judged,
        nvml.onlyGpusFailed() ? nvml.explained(errorsOf(gpus)) : nvml,
        gpus,
        merger.disagreements(),
        nvml.isWhole() ? files.unlisted(gpus) : List.of());
  }

  static Duration stallFor(int gpus) {
    return STALL_FOR_ONE_GPU.plus(timeToStartAllButOne(gpus));
  }

  /**
   * How much longer NVML may take to start here than with one GPU. It is none in persistence mode.
   */
  public Duration timeToStartOthers() {
    return timeToStartAllButOne(
        gpus.stream()
            .filter(gpu -> "disabled".equals(gpu.facts().get("persistence_mode")))
            .count());
  }

  private static Duration timeToStartAllButOne(long gpus) {
    return START_OF_A_GPU.multipliedBy(Math.max(0, gpus - 1));
  }

  private static String errorsOf(List<Gpu> gpus) {
    return gpus.stream()
        .flatMap(gpu -> gpu.fact(Gpu.NVML_ERROR).map(error -> gpu + ": " + error).stream())
        .collect(joining("; "));
  }

  public boolean emulated() {
    return cuda.emulated() || nvml.emulated();
  }

  public List<Gpu> allotted() {
    return gpus.stream().filter(Gpu::allotted).toList();
  }

  public Optional<Gpu> gpu(String index) {
    return gpus.stream().filter(gpu -> gpu.index().equals(index)).findAny();
  }

  /** Why there is nothing to test. Empty if there is a GPU, or a driver that ought to have one. */
  public Optional<String> absence() {
    if (gpus.isEmpty() && cuda.state() == DriverProbeResult.State.ERROR && !cuda.isInstalled()) {
      return Optional.of("NVIDIA's driver is not installed (" + cuda.detail() + ")");
    }
    return cuda.state() == DriverProbeResult.State.ABSENT
        ? Optional.of("no NVIDIA GPU is allotted to this process (" + cuda.detail() + ")")
        : Optional.empty();
  }

  /**
   * What is wrong with the driver as a whole. It fails {@code doctor}, and any run that uses a GPU.
   */
  public List<String> problems() {
    List<String> problems = new ArrayList<>();
    reports()
        .forEach(
            (library, report) -> {
              if (report.state().isBroken() && !report.onlyGpusFailed()) {
                problems.add(library + " " + report.state() + ": " + report.detail());
              }
            });
    problems.addAll(Objects.requireNonNullElse(disagreements, List.of()));
    problems.addAll(unlisted);

    return problems;
  }

  /** Its part of the inventory. */
  public Map<String, String> items() {
    Map<String, String> items = new LinkedHashMap<>();
    items.put("driver.version", Objects.toString(nvml.driver(), ""));
    reports()
        .forEach(
            (library, report) -> {
              String prefix = library.name().toLowerCase(Locale.ROOT) + ".";
              items.put(prefix + "state", report.state().toString());
              items.put(prefix + "detail", Objects.toString(report.detail(), ""));
              items.put(prefix + "version", Objects.toString(report.version(), ""));
              items.put(prefix + "path", Objects.toString(report.path(), ""));
              items.put(prefix + "missing_symbols", String.join(" ", report.missingSymbols()));
              report
                  .failedCalls()
                  .forEach((call, error) -> items.put(prefix + "failed." + call, error));
            });
    for (Gpu gpu : gpus) {
      items.put(RunHeader.gpuItem(gpu.index(), "allotted"), Boolean.toString(gpu.allotted()));
      gpu.facts().forEach((name, value) -> items.put(RunHeader.gpuItem(gpu.index(), name), value));
    }
    List<String> problems = problems();
    IntStream.range(0, problems.size())
        .forEach(i -> items.put(RunHeader.GPU_PROBLEM + (i + 1), problems.get(i)));
    items.values().removeIf(String::isEmpty);
    return items;
  }

  public Map<DriverLibrary, DriverProbeResult> reports() {
    return new EnumMap<>(Map.of(DriverLibrary.CUDA, cuda, DriverLibrary.NVML, nvml));
  }
}
