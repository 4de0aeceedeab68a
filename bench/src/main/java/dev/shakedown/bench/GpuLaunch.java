package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import java.util.Optional;

/** Measures the latency of kernel launches, which limits a job that runs many small kernels. */
@AutoService(Scenario.class)
public final class GpuLaunch implements Scenario {
  private static final Latency LAUNCH = new Latency("launch", "launch to completion");

  @Override
  public Spec spec() {
    return Spec.named(
            "gpu.launch",
            "Measures kernel launch latency, from launching a one-thread kernel until the host sees"
                + " it complete.")
        .benchmark()
        .requirements("a GPU")
        .onGpu(params -> GpuUse.of(1, 0))
        .axes(GpuLoop.WINDOW)
        .latencies(LAUNCH)
        .deadlines(params -> GpuLoop.deadlines(params, 0));
  }

  @Override
  public void run(Trial trial) {
    Child program = trial.start(launchLoop(trial.params())).awaitSuccess();
    trial.recordFrom(program, LAUNCH);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return GpuLoop.inShell(launchLoop(params));
  }

  private static Launch launchLoop(Params params) {
    return GpuLoop.of("launch", params, GpuLoop.WINDOW);
  }
}
