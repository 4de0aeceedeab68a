package dev.shakedown.harness.nvidia.sanitizer;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.gpu.Gpus;
import dev.shakedown.harness.host.Tool;
import dev.shakedown.harness.host.ToolCache;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.text.BadInputException;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One installation of compute-sanitizer, which has been seen to start a program. */
public record Sanitizer(String path, String version) {
  private static final String PROGRAM = "compute-sanitizer";
  private static final String DEFAULT = "default";
  private static final Pattern VERSION =
      Pattern.compile("(?s).*Compute Sanitizer.*Version (\\S+).*");
  private static final Pattern VERSION_ITEM = Pattern.compile("sanitizer\\.(.+)\\.version");
  private static final Map<String, Sanitizer> FOUND = new TreeMap<>();

  public static final Axis<String> AXIS =
      Axis.text(
              "sanitizer",
              "which compute-sanitizer; default is the one on the PATH",
              "default, or the path of the program or of its toolkit",
              Sanitizer::canonical)
          .byDefault(DEFAULT);

  /** Throws {@link ToolUnavailableException}. */
  static synchronized Sanitizer named(String name) {
    return FOUND.computeIfAbsent(name, Sanitizer::examine);
  }

  /** For the inventory: the version of each that this run has looked for. */
  public static synchronized Map<String, String> versions() {
    return FOUND.entrySet().stream()
        .collect(
            Collectors.toMap(
                each -> "sanitizer." + each.getKey() + ".version",
                each -> each.getValue().version()));
  }

  /** Looks for those that an earlier inventory names, so that the next has them to compare. */
  public static void lookFor(Set<String> items) {
    ToolUnavailableException.lookFor(items, VERSION_ITEM, Sanitizer::named);
  }

  static Optional<String> skipReason(Params params) {
    try {
      named(params.value(AXIS));
      return Optional.empty();
    } catch (ToolUnavailableException e) {
      return Optional.of(requireNonNull(e.getMessage()));
    }
  }

  private static String canonical(String text) {
    if (text.isBlank()) {
      throw new BadInputException("give a path, or default");
    }
    return text.strip().equalsIgnoreCase(DEFAULT)
        ? DEFAULT
        : new File(text.strip()).toPath().toAbsolutePath().normalize().toString();
  }

  private static Sanitizer examine(String name) {
    String path =
        find(name)
            .orElseThrow(
                () ->
                    new ToolUnavailableException(
                        name.equals(DEFAULT)
                            ? PROGRAM
                                + " is not on the PATH; load the CUDA toolkit, or name it with"
                                + " --sanitizer"
                            : "there is no " + PROGRAM + " at " + name));
    Matcher version =
        VERSION.matcher(
            ToolCache.require(
                Launch.of("tool", List.of(path, "--version")), path + " does not run"));
    if (!version.matches()) {
      throw new ToolUnavailableException(path + " does not say that it is " + PROGRAM);
    }
    // With a real driver, a program that crashes under the tool is a finding.
    if ((!GpuInventory.ofHost().cuda().isInstalled() || GpuInventory.ofHost().emulated())
        && ToolCache.of(
                Launch.of("tool", List.of(path, SanitizedRun.WITHOUT_CUDA, "true"))
                    .variables(Gpus.WITHOUT_MPS))
            .output()
            .contains(SanitizedRun.TARGET_DIED)) {
      throw new ToolUnavailableException(
          PROGRAM
              + " crashes every program unless NVIDIA's own libcuda.so.1 can be loaded; with no"
              + " GPU, put the folder of the cuda-compat package on LD_LIBRARY_PATH");
    }
    return new Sanitizer(path, version.group(1));
  }

  private static Optional<String> find(String name) {
    Stream<String> toolkits =
        name.equals(DEFAULT)
            ? Stream.of(System.getenv("CUDA_HOME"), "/usr/local/cuda").filter(Objects::nonNull)
            : Stream.of(name);
    return Tool.find(PROGRAM)
        .filter(found -> name.equals(DEFAULT))
        .or(
            () ->
                toolkits
                    .flatMap(
                        place -> Stream.of(place, place + "/bin/" + PROGRAM, place + "/" + PROGRAM))
                    .filter(file -> new File(file).isFile() && new File(file).canExecute())
                    .findFirst());
  }
}
