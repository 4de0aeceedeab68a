package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.Gpu;
import dev.shakedown.harness.nvidia.GpuAxis;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.nvidia.GpuRequirements;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Sizes;
import java.util.List;
import java.util.Optional;

/** The limits that MPS can put on one client, which it takes from its environment. */
public final class MpsClientLimits {
  private static final String NO_LIMIT = "none";

  public static final Axis<Integer> THREAD_PERCENT =
      Axis.count(
              "thread_percent",
              "the percentage of the GPU's threads that each client may use",
              1,
              100)
          .byDefault(100);
  public static final Axis<String> MEMORY_LIMIT =
      Axis.text(
              "memory_limit",
              "the most GPU memory that each client may allocate",
              "none, or a size from 1MiB",
              MpsClientLimits::wholeMebibytes)
          .byDefault(NO_LIMIT);

  /** A driver rounds a cap up to whole multiprocessors, so one above this may leave all of them. */
  private static final int HIGHEST_VISIBLE = 75;

  private static final String THREADS_VARIABLE = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE";
  private static final String MEMORY_VARIABLE = "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT";

  private MpsClientLimits() {}

  /** With those of the two that the point has. */
  public static Launch on(Launch client, Params params) {
    Launch capped =
        percent(params) == 100
            ? client
            : client.variable(THREADS_VARIABLE, Integer.toString(percent(params)));
    return bytes(params) == 0
        ? capped
        : capped.variable(MEMORY_VARIABLE, "0=" + (bytes(params) >> 20) + "M");
  }

  public static Optional<String> skipReason(Params params) {
    for (String inherited : List.of(THREADS_VARIABLE, MEMORY_VARIABLE)) {
      if (params.value(Sharing.AXIS).isMps()
          && !params.host().variable(inherited, "100").equals("100")) {
        return Optional.of(
            inherited + " is set, so the clients would not have the caps that the point names");
      }
    }
    long needed = GpuRequirements.CONTEXT_BYTES + GpuUse.ofClients(params, 1).bytes();
    if (bytes(params) != 0 && bytes(params) < needed) {
      return Optional.of("a client needs a memory_limit of about " + ((needed >> 20) + 1) + "MiB");
    }
    if (percent(params) < 100 && gpuOf(params).filter(Gpu::isBeforeVolta).isPresent()) {
      return Optional.of("MPS caps threads only from Volta on");
    }
    return bytes(params) == 0
        ? Optional.empty()
        : MpsSupport.of(params.host())
            .lacks(params.value(Sharing.AXIS), MpsSupport.Feature.MEMORY_LIMIT);
  }

  /** A figure from a client whose cap did nothing would be a figure for another point. */
  public static void check(Child capped, Params params) {
    long all =
        gpuOf(params).stream()
            .flatMapToLong(gpu -> gpu.number("multiprocessors").stream())
            .findAny()
            .orElse(Long.MAX_VALUE);
    if (percent(params) <= HIGHEST_VISIBLE && capped.count("multiprocessors") >= all) {
      throw new TrialEnded(Outcome.FAILED, "the cap on a client's threads had no effect");
    }
  }

  /** Returns how many times slower the limit on threads may make a client's kernels. */
  public static double slowdown(Params params) {
    return 100.0 / percent(params);
  }

  private static Optional<Gpu> gpuOf(Params params) {
    return GpuAxis.indices(params).stream()
        .findFirst()
        .flatMap(index -> GpuInventory.of(params.host()).gpu(index));
  }

  private static int percent(Params params) {
    return params.has(THREAD_PERCENT) ? params.value(THREAD_PERCENT) : 100;
  }

  private static long bytes(Params params) {
    return params.has(MEMORY_LIMIT) && !params.value(MEMORY_LIMIT).equals(NO_LIMIT)
        ? Sizes.parse(params.value(MEMORY_LIMIT))
        : 0;
  }

  private static String wholeMebibytes(String text) {
    if (text.strip().equalsIgnoreCase(NO_LIMIT)) {
      return NO_LIMIT;
    }
    long mebibytes = Sizes.parse(text) >> 20;
    if (mebibytes < 1) {
      throw new BadInputException(
          BadInputException.quote(text) + " is less than 1MiB; for no limit, write none");
    }
    return mebibytes + "MiB";
  }
}
