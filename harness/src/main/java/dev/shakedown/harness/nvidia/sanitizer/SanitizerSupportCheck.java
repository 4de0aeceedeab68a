package dev.shakedown.harness.nvidia.sanitizer;

import dev.shakedown.harness.Params;
import dev.shakedown.harness.SupportCheck.Failure;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.host.Sandbox;
import dev.shakedown.harness.nvidia.CudaVariables;
import dev.shakedown.harness.nvidia.Gpu;
import dev.shakedown.harness.nvidia.GpuAxis;
import dev.shakedown.harness.nvidia.GpuInventory;
import dev.shakedown.harness.process.Launch;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs one client under each compute-sanitizer, once, to learn whether it supports the GPU. */
final class SanitizerSupportCheck {
  private static final String REFUSAL = "Device not supported";
  private static final Duration MAX_TIME = Duration.ofSeconds(20);

  private final Map<String, Boolean> refusesByName = new HashMap<>();

  private SanitizerSupportCheck() {}

  static Optional<Failure> check(Params params, Duration stall) {
    Host host = params.host();
    if (SanitizerAxes.isOnCpu(params) || GpuInventory.of(host).cuda().state().isBroken()) {
      return Optional.empty();
    }
    SanitizerSupportCheck check =
        host.fact(SanitizerSupportCheck.class, unused -> new SanitizerSupportCheck());
    if (!check.refuses(params, stall)) {
      return Optional.empty();
    }
    String says = "compute-sanitizer says \"" + REFUSAL + "\"";
    return Optional.of(
        Sandbox.isGvisor()
            ? new Failure(says + " in this gVisor sandbox", true)
            : new Failure(
                says + "; use --sanitizer to name a version that supports this GPU", false));
  }

  private synchronized boolean refuses(Params params, Duration stall) {
    return refusesByName.computeIfAbsent(
        params.value(Sanitizer.AXIS), name -> runClient(params, stall).contains(REFUSAL));
  }

  private static String runClient(Params params, Duration stall) {
    List<Gpu> gpus = GpuAxis.gpusOf(params, GpuUse.of(1, 0));
    Launch launch = SanitizerAxes.launch(params, 1).variables(CudaVariables.forGpus(gpus));
    return params.host().tools().run(launch, Collections.min(List.of(stall, MAX_TIME))).output();
  }
}
