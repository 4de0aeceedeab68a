package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import java.util.Optional;

/** The time of every launch, which is what a job of many small kernels waits for. */
@AutoService(Scenario.class)
public final class GpuLaunch implements Scenario {
  private static final Latency LAUNCH = new Latency("launch", "launch to completion");

  @Override
  public Spec spec() {
    return Spec.named(
            "gpu.launch",
            "Times a one-thread kernel from its launch until the host knows that it has ended.")
        .benchmark()
        .requirements("a GPU")
        .onGpu(params -> GpuUse.of(1, 0))
        .axes(GpuLoop.WINDOW)
        .latencies(LAUNCH)
        .deadlines(params -> GpuLoop.deadlines(params, 0));
  }

  @Override
  public void run(Trial trial) {
    trial.record(LAUNCH, trial.start(loop(trial.params())).awaitSuccess().latency(LAUNCH.name()));
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return GpuLoop.inShell(loop(params));
  }

  private static Launch loop(Params params) {
    return GpuLoop.of("launch", params, GpuLoop.WINDOW);
  }
}
