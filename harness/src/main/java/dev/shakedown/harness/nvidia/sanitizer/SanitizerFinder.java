package dev.shakedown.harness.nvidia.sanitizer;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.harness.host.Tools;
import dev.shakedown.harness.nvidia.CudaVariables;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Launch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a host's installations of compute-sanitizer, and checks once that each of them works. */
public final class SanitizerFinder {
  private static final String PROGRAM = Sanitizer.PROGRAM;
  private static final Pattern VERSION =
      Pattern.compile("(?s).*Compute Sanitizer.*Version (\\S+).*");

  private final Host host;
  private final Map<String, Sanitizer> found = new TreeMap<>();

  private SanitizerFinder(Host host) {
    this.host = host;
  }

  public static SanitizerFinder of(Host host) {
    return host.fact(SanitizerFinder.class, SanitizerFinder::new);
  }

  /**
   * Returns the installation that a value of the {@code sanitizer} parameter names, or throws
   * {@link ToolUnavailableException}.
   */
  public synchronized Sanitizer find(String name) {
    return found.computeIfAbsent(name, key -> examine(pathOf(name)));
  }

  /** Returns the version of each installation that has been found so far, by its name. */
  public synchronized Map<String, String> versions() {
    Map<String, String> versions = new TreeMap<>();
    found.forEach((name, sanitizer) -> versions.put(name, sanitizer.version()));
    return versions;
  }

  private Sanitizer examine(String path) {
    Launch askVersion = Launch.of("tool", List.of(path, "--version"));
    Matcher version = VERSION.matcher(host.tools().require(askVersion, path + " does not run"));
    if (!version.matches()) {
      throw new ToolUnavailableException(path + " --version does not show that it is " + PROGRAM);
    }
    // With a real driver, a program that crashes under the tool is a finding, and no reason to
    // skip.
    GpuInventory gpus = GpuInventory.of(host);
    boolean hasRealDriver = gpus.cuda().isInstalled() && !gpus.emulated();
    if (!hasRealDriver && crashesEveryProgram(path)) {
      throw new ToolUnavailableException(
          PROGRAM
              + " crashes every program unless NVIDIA's own libcuda.so.1 can be loaded; with no"
              + " GPU, put the folder of the cuda-compat package on LD_LIBRARY_PATH");
    }
    return new Sanitizer(path, version.group(1));
  }

  private boolean crashesEveryProgram(String path) {
    Launch launch =
        Launch.of("tool", List.of(path, SanitizedRun.WITHOUT_CUDA, "true"))
            .variables(CudaVariables.WITHOUT_MPS);
    return host.tools().outputOf(launch).contains(SanitizedRun.TARGET_DIED);
  }

  private String pathOf(String name) {
    Optional<String> path = name.equals(Sanitizer.DEFAULT) ? defaultPath() : programAt(name);
    if (path.isPresent()) {
      return path.get();
    }
    throw new ToolUnavailableException(
        name.equals(Sanitizer.DEFAULT)
            ? PROGRAM + " is not on the PATH; load the CUDA toolkit, or name it with --sanitizer"
            : "there is no " + PROGRAM + " at " + name);
  }

  private Optional<String> defaultPath() {
    String cudaHome = host.environment().get("CUDA_HOME");
    Optional<String> path = host.tools().find(PROGRAM);
    if (path.isEmpty() && cudaHome != null) {
      path = programAt(cudaHome);
    }
    return path.or(() -> programAt("/usr/local/cuda"));
  }

  /** The place may be the program itself, its folder or its toolkit. */
  private static Optional<String> programAt(String place) {
    return Stream.of(place, place + "/bin/" + PROGRAM, place + "/" + PROGRAM)
        .filter(Tools::isProgram)
        .findFirst();
  }
}
