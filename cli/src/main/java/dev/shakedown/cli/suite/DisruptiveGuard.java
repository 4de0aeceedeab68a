package dev.shakedown.cli.suite;

import dev.shakedown.harness.Params;
import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.gpu.Gpu;
import dev.shakedown.harness.gpu.Gpus;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import java.util.Optional;

/** Decides whether a point may run that can wedge a GPU, or starve the host of ports. */
public final class DisruptiveGuard {
  private DisruptiveGuard() {}

  /** Where the host gives no private network, the user may let a point have the host's own. */
  public static Params withoutNetwork(Params params, boolean allowed) {
    return allowed && Network.portsAt(params) > 0 && Network.refusal().isPresent()
        ? params.with(Network.RANGE, Point.HOST_NETWORK)
        : params;
  }

  /** Why the point must not run; empty if it may. */
  static Optional<String> objection(Spec spec, Params params, boolean allowed) {
    if (spec.takesHostsPorts(params) && !allowed) {
      return Optional.of(
          "it can take ports that other jobs on this host need; give --port-range, or add"
              + " --disruptive");
    }
    if (!spec.isDisruptive(params)) {
      return Optional.empty();
    }
    if (spec.gpuUse(params).sharing() == Sharing.MPS_SITE) {
      return Optional.of(
          "it could wedge the site's MPS server, and every job on it; use sharing=mps on a GPU that"
              + " is drained");
    }
    if (!allowed) {
      return Optional.of(
          "it cuts off MPS clients, which can wedge the GPU until an administrator resets it; drain"
              + " the GPU and add --disruptive");
    }
    String index = params.value(Gpus.AXIS);
    Optional<Gpu> gpu = GpuInventory.ofHost().gpu(index);
    if (gpu.isEmpty()) {
      return Optional.of(
          "it is disruptive, and NVML cannot show that nothing else uses GPU " + index);
    }
    return gpu.get().otherUse().map(why -> "it is disruptive, and " + why);
  }

  /** Whether any point of the plan that is to run is disruptive. */
  public static boolean isIn(Plan plan, ScenarioCatalog catalog) {
    return plan.hunt() == null
        && plan.points().stream()
            .anyMatch(
                point ->
                    point.skipped() == null
                        && needsConsent(
                            catalog.get(point.scenario()).spec(), new Params(point.params())));
  }

  private static boolean needsConsent(Spec spec, Params params) {
    return spec.isDisruptive(params) || spec.takesHostsPorts(params);
  }
}
