package dev.shakedown.harness.nvidia.sanitizer;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.nvidia.CudaVariables;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.nativekernels.NativeFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** The parameters, needs and command line that the sanitizer scenarios share. */
public final class SanitizerAxes {
  public static final Axis<String> TOOL =
      Axis.choice(
          "tool", "compute-sanitizer's --tool", "memcheck", "racecheck", "initcheck", "synccheck");
  public static final Axis<Duration> LAUNCH_TIMEOUT =
      Axis.duration(
              "launch_timeout",
              "compute-sanitizer's --launch-timeout, in whole seconds; 0s turns it off",
              "0s",
              "1h")
          .byDefault("10s");

  private static final Axis<Sharing> SHARING =
      Axis.choice(
              Sharing.AXIS.name(),
              "where the target program runs: on the CPU, or on a GPU (time-slice)",
              List.of(Sharing.CPU, Sharing.TIME_SLICE))
          .byHost(
              "time-slice if there is a GPU, otherwise cpu",
              host -> List.of(defaultSharing(host).toString()));

  /** The tool's helper process exits after the tool, and on a busy host only after a while. */
  private static final StopTimeouts STOP_TIMEOUTS =
      new StopTimeouts(
          Duration.ofSeconds(10),
          StopTimeouts.DEFAULT.drain(),
          StopTimeouts.DEFAULT.grace(),
          StopTimeouts.DEFAULT.afterKill());

  private static final int TASKS_PER_RUN = 16;
  private static final long BYTES_PER_CPU_RUN = 32L << 20;
  private static final long BYTES_PER_GPU_RUN = 512L << 20;

  private SanitizerAxes() {}

  /** Starts a spec. The scenario adds its own parameters, and then calls {@link #complete}. */
  public static Spec spec(String name, String purpose) {
    return Spec.named(name, purpose)
        .requirements("compute-sanitizer and a GPU (unless sharing=cpu)")
        .axes(Sanitizer.AXIS, SHARING);
  }

  /** Adds the shared needs. The function gives the number of runs that a point starts at once. */
  public static Spec complete(Spec spec, ToIntFunction<Params> targets) {
    return spec.caveatWhen(
            SanitizerAxes::isOnCpu,
            "With sharing=cpu, the target program never uses a GPU. The tool then never attaches"
                + " and binds no port, so that part was not exercised, and the launch timeout"
                + " limits the whole run.")
        .invalidWhen(
            params -> params.value(LAUNCH_TIMEOUT).toNanosPart() != 0,
            "launch_timeout must be whole seconds")
        .needs(Sanitizer::skipReason)
        .checksSupport(SanitizerSupportCheck::check)
        .needs(params -> ResourceLimits.lackOfRoomFor(targets.applyAsInt(params), TASKS_PER_RUN, 1))
        .needs(params -> lackOfMemory(params, targets.applyAsInt(params)))
        .onGpu(params -> gpuUse(params, targets.applyAsInt(params)));
  }

  public static boolean isOnCpu(Params params) {
    return params.value(SHARING) == Sharing.CPU;
  }

  /**
   * Returns the longest that one of this many runs should be silent, which includes the launch
   * timeout.
   */
  public static Duration longestSilence(Params params, int targets) {
    Duration startUp =
        isOnCpu(params)
            ? Duration.ofMillis(200L * targets)
            : WorkEstimates.GPU_START_UP.plusSeconds(2L * targets);
    return startUp.plus(params.value(LAUNCH_TIMEOUT));
  }

  /** Returns the launch of the smallest client under the tool, with these further options. */
  public static Launch launch(Params params, long seed, String... options) {
    List<String> words =
        new ArrayList<>(
            List.of(
                Sanitizer.of(params).path(),
                "--tool=" + params.value(TOOL),
                "--launch-timeout=" + params.value(LAUNCH_TIMEOUT).toSeconds(),
                "--error-exitcode=1",
                "--report-api-errors=no")); // The client checks its own calls.
    if (isOnCpu(params)) {
      words.add(SanitizedRun.WITHOUT_CUDA);
    }
    words.addAll(List.of(options));
    return new Clients(params.value(SHARING), seed)
        .probe(SanitizedRun.ROLE)
        .under(words)
        .variables(CudaVariables.WITHOUT_MPS)
        .with(STOP_TIMEOUTS);
  }

  /**
   * Returns a script that starts this many runs at once, and judges them as {@link SanitizedRun}
   * does. The result is empty if the tool is missing.
   */
  public static Optional<ShellTrial> inShell(
      Params params, int targets, Function<Params, Launch> launch) {
    if (Sanitizer.skipReason(params).isPresent()) {
      return Optional.empty();
    }
    String oneRun =
        "said=$("
            + ShellTrial.line(launch.apply(params))
            + " 2>&1); s=$?; echo \"$said\";"
            + " ((s == 0)) && [[ $said == *'@shakedown done'* ]]"
            + " && ! grep -qE '^=+ (Error|.*SUMMARY: .*\\b[1-9][0-9]* error)' <<<\"$said\"";
    return Optional.of(ShellTrial.of(ShellTrial.inParallel(targets, oneRun), NativeFile.CLIENT));
  }

  private static Sharing defaultSharing(Host host) {
    return GpuInventory.of(host).whyNoGpu().isPresent() ? Sharing.CPU : Sharing.TIME_SLICE;
  }

  private static Optional<String> lackOfMemory(Params params, int targets) {
    long bytesEach = isOnCpu(params) ? BYTES_PER_CPU_RUN : BYTES_PER_GPU_RUN;
    return ResourceLimits.lackOfMemory(bytesEach * targets);
  }

  private static GpuUse gpuUse(Params params, int targets) {
    return isOnCpu(params) ? GpuUse.NONE : GpuUse.ofSystems(targets, Clients.PROBE_BODIES, false);
  }
}
