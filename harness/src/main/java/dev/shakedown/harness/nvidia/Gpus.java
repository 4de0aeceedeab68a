package dev.shakedown.harness.nvidia;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.nvidia.mps.MpsSupport;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code gpu} axis: which GPUs it names, whether a point can run there, and how it gets them.
 */
public final class Gpus {
  public static final Axis<String> AXIS =
      Axis.text(
              RunHeader.GPU,
              "the GPU or MIG device, as doctor lists it",
              "an index such as 2 or 2:0, a UUID or its start, or all",
              Gpus::canonicalName)
          .resolvedBy(Gpus::indexOf)
          .byHost("every GPU that the process may use", Gpus::all);

  /** The same axis for a scenario whose trials hold several GPUs, with a value such as 0+2+3. */
  public static final Axis<String> SET_AXIS =
      Axis.text(
              RunHeader.GPU,
              "the GPUs or MIG devices that each trial uses together",
              "indices or UUIDs with + between them, such as 0+1, or all",
              Gpus::canonicalSet)
          .resolvedBy(Gpus::indicesOf)
          .byHost(
              "every GPU that the process may use, together",
              host -> List.of(String.join(Point.GPU_SEPARATOR, all(host))));

  /** A client looks for an MPS daemon before it looks for a GPU, and joins one without a word. */
  public static final Map<String, String> WITHOUT_MPS =
      Map.of("CUDA_MPS_PIPE_DIRECTORY", "/nonexistent/shakedown");

  /** The longest that starting CUDA, making a context and compiling the kernels should take. */
  public static final Duration START_UP = Duration.ofSeconds(10);

  private static final String CACHE_PATH = "CUDA_CACHE_PATH";
  private static final int OLDEST_CAPABILITY = 5;
  private static final String NO_PEER = "has no second GPU that it can reach directly";

  /** About what a context takes on recent cards. */
  public static final long CONTEXT_BYTES = 512L << 20;

  /** As in {@code gpu/shape.c}. */
  private static final int MAX_SPAN = 1 << 18;

  /** As in {@code gpu/shape.h}: the most bodies that one block moves in FP32, and twice FP64's. */
  private static final int BLOCK_BODIES = 1024;

  /** About when the watchdog of a GPU that drives a display ends a kernel. */
  private static final Duration WATCHDOG = Duration.ofSeconds(5);

  private Gpus() {}

  /**
   * Returns the indices of the point's GPUs, in the order in which CUDA numbers them in a trial.
   */
  public static List<String> indices(Params params) {
    return Point.gpusIn(params.canonical());
  }

  /** A driver that will not start is no reason to skip a point. Its trials run, and fail. */
  public static Optional<String> skipReason(Params params, GpuUse use) {
    for (String index : indices(params)) {
      Optional<String> reason =
          skipReason(GpuInventory.of(params.host()), index, use)
              .or(() -> MpsSupport.of(params.host()).skipReason(use.sharing()))
              .or(() -> MpsSupport.of(params.host()).tooManyClients(index, use));
      if (reason.isPresent()) {
        return reason;
      }
    }
    return Optional.empty();
  }

  public static Optional<String> skipReason(GpuInventory host, String index, GpuUse use) {
    if (host.whyNoGpu().isPresent()
        || (host.cuda().state().isBroken() && host.available().isEmpty())) {
      return host.whyNoGpu();
    }
    Optional<Gpu> chosen = host.gpu(index).filter(Gpu::available);
    if (chosen.isEmpty()) {
      String others = host.available().stream().map(Gpu::index).collect(joining(", "));
      return Optional.of(
          "GPU "
              + index
              + " is not among those allotted to this process, which are "
              + (others.isEmpty() ? "none" : others));
    }
    return Optional.ofNullable(unfitness(chosen.get(), use))
        .map(why -> chosen.get() + " " + why)
        .or(() -> use.isAlone() ? lackOfVacancy(chosen.get()) : Optional.empty())
        .or(() -> use.withPeer() ? skipReasonAtPeer(host, chosen.get(), use) : Optional.empty());
  }

  private static Optional<String> lackOfVacancy(Gpu gpu) {
    return gpu.whyNotIdle().map(why -> "it needs the GPU to itself, and " + why);
  }

  /** A peer that has failed would fail the trial, and so put the blame on the healthy GPU. */
  private static Optional<String> skipReasonAtPeer(GpuInventory host, Gpu gpu, GpuUse use) {
    String peer = gpu.fact("peer").orElseThrow();
    if (host.gpu(peer).flatMap(other -> other.fact(Gpu.NVML_ERROR)).isPresent()) {
      return Optional.of(gpu + " would copy to GPU " + peer + ", which has given NVML an error");
    }
    return skipReason(host, peer, GpuUse.of(use.contexts(), use.bytes()));
  }

  /**
   * Returns the point's GPUs, and then any peers that take part. It leaves out a GPU that the
   * driver is too broken to name.
   */
  public static List<Gpu> of(Params params, GpuUse use) {
    GpuInventory host = GpuInventory.of(params.host());
    List<Gpu> chosen = indices(params).stream().flatMap(index -> host.gpu(index).stream()).toList();
    if (!use.withPeer()) {
      return chosen;
    }
    Stream<Gpu> peers =
        chosen.stream().flatMap(gpu -> gpu.fact("peer").flatMap(host::gpu).stream());
    return Stream.concat(chosen.stream(), peers).distinct().toList();
  }

  /**
   * The variable that has compiled kernels cached in the run's temporary folder, unless the user
   * chose a place. The driver's usual cache is in the home folder, which a whole fleet may share.
   */
  public static Map<String, String> localCache(Host host, Supervisor supervisor)
      throws IOException {
    if (host.environment().containsKey(CACHE_PATH)) {
      return Map.of();
    }
    return Map.of(CACHE_PATH, supervisor.sharedFolder("cuda-cache").toString());
  }

  /** The variables under which a process sees these GPUs alone, in this order, and no MPS. */
  public static Map<String, String> variables(List<Gpu> gpus) {
    Map<String, String> variables = new HashMap<>(WITHOUT_MPS);
    if (!gpus.isEmpty()) {
      variables.put(
          "CUDA_VISIBLE_DEVICES",
          gpus.stream().map(gpu -> gpu.uuid().orElseThrow()).collect(joining(",")));
    }
    return variables;
  }

  /** Says so if the GPU is there, and can reach no other directly. */
  public static Optional<String> lackOfPeer(Params params) {
    return GpuInventory.of(params.host())
        .gpu(params.value(AXIS))
        .filter(gpu -> gpu.available() && gpu.fact("peer").isEmpty())
        .map(gpu -> gpu + " " + NO_PEER);
  }

  /** The longest that the slowest card should take over so many interactions. */
  public static Duration timeFor(double interactions, boolean fp64) {
    return Duration.ofMillis((long) (1000 * interactions / (fp64 ? 5e8 : 2e10)));
  }

  /** Under a watchdog, a step is cut into launches, down to one block's bodies in each. */
  public static Duration shortestLaunch(int bodies, boolean fp64) {
    return timeFor(
        (double) bodies * Math.min(bodies, fp64 ? BLOCK_BODIES / 2 : BLOCK_BODIES), fp64);
  }

  /** At most; the partial sums take most of it. */
  public static long bytesFor(int bodies, boolean fp64) {
    return ((4L + bodies / MAX_SPAN) * bodies
            + Math.min(8 << 20, (bodies + 1024L) * (bodies + 32) / 32))
        * (fp64 ? 32 : 16);
  }

  private static @Nullable String unfitness(Gpu gpu, GpuUse use) {
    String mode = gpu.fact("compute_mode").orElse("default");
    // Under MPS, exclusive mode counts only the server.
    int contexts = use.sharing().isMps() ? 1 : use.contexts();
    long needed = use.bytes() + use.contexts() * CONTEXT_BYTES;
    if (gpu.uuid().isEmpty() && gpu.fact(Gpu.NVML_ERROR).isPresent()) {
      return "cannot be reached: " + gpu.fact(Gpu.NVML_ERROR).orElseThrow();
    } else if (gpu.uuid().isEmpty()) {
      return "has no UUID by which to choose it";
    } else if (gpu.fact("capability")
        .filter(version -> Double.parseDouble(version) < OLDEST_CAPABILITY)
        .isPresent()) {
      return "is older than compute capability " + OLDEST_CAPABILITY + ".0, which the kernels need";
    } else if (mode.equals("prohibited")) {
      return "is in prohibited compute mode";
    } else if (mode.equals("exclusive-process") && contexts > 1) {
      return "is in exclusive-process mode, and this needs several contexts without MPS";
    } else if (mode.equals("exclusive-process")
        && use.sharing() != Sharing.MPS_SITE
        && gpu.hasOtherComputeProcess()) {
      return "is in exclusive-process mode, and another process, such as an MPS server, has it";
    } else if (gpu.fact("watchdog").isPresent() && use.kernel().compareTo(WATCHDOG) > 0) {
      return "drives a display, whose watchdog could end so long a kernel; give fewer bodies";
    } else if (needed > gpu.number("memory_bytes").orElse(Long.MAX_VALUE)) {
      return "has too little memory; this needs about " + (needed >> 20) + " MiB";
    }
    return use.withPeer() && gpu.fact("peer").isEmpty() ? NO_PEER : null;
  }

  /** With no GPU there is still a point, so that its skip or its failure is on record. */
  private static List<String> all(Host host) {
    List<String> indices = GpuInventory.of(host).available().stream().map(Gpu::index).toList();
    return indices.isEmpty() ? List.of("0") : indices;
  }

  private static String canonicalSet(String typed) {
    return Stream.of(typed.split(Pattern.quote(Point.GPU_SEPARATOR), -1))
        .map(Gpus::canonicalName)
        .distinct()
        .sorted(Formats.NATURAL_ORDER)
        .collect(joining(Point.GPU_SEPARATOR));
  }

  private static String canonicalName(String typed) {
    String text = typed.strip();
    if (text.matches("\\d{1,3}(:\\d{1,3})?")) {
      return text.replaceAll("\\b0+(?=\\d)", "");
    }
    if (!text.matches("(?i)(GPU|MIG)-[\\p{XDigit}GPU/-]{1,64}")) {
      throw new BadInputException(
          BadInputException.quote(typed)
              + " is neither an index nor a UUID; 'shakedown doctor' lists both");
    }
    return text;
  }

  private static String indicesOf(Host host, String typedSet) {
    return Stream.of(typedSet.split(Pattern.quote(Point.GPU_SEPARATOR), -1))
        .map(typed -> indexOf(host, typed))
        .collect(joining(Point.GPU_SEPARATOR));
  }

  /** A UUID that this host lacks stays as it is, and its points are skipped. */
  private static String indexOf(Host host, String typed) {
    String text = canonicalName(typed);
    if (Character.isDigit(text.charAt(0))) {
      return text;
    }
    List<Gpu> named =
        GpuInventory.of(host).gpus().stream().filter(gpu -> gpu.isNamed(text)).toList();
    if (named.size() > 1) {
      throw new BadInputException(
          BadInputException.quote(typed) + " is the start of several UUIDs; give more of it");
    }
    return named.isEmpty() ? text : named.get(0).index();
  }
}
