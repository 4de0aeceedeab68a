package dev.shakedown.harness.nvidia.sanitizer;

import dev.shakedown.harness.Params;
import dev.shakedown.harness.SupportCheck.Failure;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.gpu.Gpus;
import dev.shakedown.harness.host.Sandbox;
import dev.shakedown.harness.host.ToolCache;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Launch;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs one client under each compute-sanitizer, once, to learn whether the tool takes the GPU. */
final class SanitizerSupportCheck {
  private static final String REFUSAL = "Device not supported";
  private static final Duration LONGEST = Duration.ofSeconds(20);
  private static final Map<String, Boolean> REFUSES = new HashMap<>();

  private SanitizerSupportCheck() {}

  static synchronized Optional<Failure> check(Params params, Duration stall) {
    if (SanitizerAxes.isOnCpu(params)
        || GpuInventory.ofHost().cuda().state().isBroken()
        || !REFUSES.computeIfAbsent(params.value(Sanitizer.AXIS), tool -> refuses(params, stall))) {
      return Optional.empty();
    }
    String says = "compute-sanitizer says \"" + REFUSAL + "\"";
    return Optional.of(
        Sandbox.isGvisor()
            ? new Failure(says + " in this gVisor sandbox", true)
            : new Failure(says + "; name one that knows this GPU with --sanitizer", false));
  }

  private static boolean refuses(Params params, Duration stall) {
    Launch launch =
        SanitizerAxes.launch(params, 1).variables(Gpus.variables(Gpus.of(params, GpuUse.of(1, 0))));
    return ToolCache.afresh(launch, Collections.min(List.of(stall, LONGEST)))
        .output()
        .contains(REFUSAL);
  }
}
