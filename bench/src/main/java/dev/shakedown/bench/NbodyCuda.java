package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.fork.JmhTrial;
import dev.shakedown.bench.jmh.CudaBenchmark;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The speed of the CUDA kernels, which a throttled or faulty GPU fails to reach or gets wrong. */
@AutoService(Scenario.class)
public final class NbodyCuda implements Scenario {
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault("128k");
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("2s");
  private static final Metric ON_DEVICE =
      Metric.higher("device_interactions_per_second", "by device time", Metric.PER_SECOND)
          .uncharted();

  /**
   * The FP64 reference takes this many interactions for each body, at about a quarter the speed.
   */
  private static final int CHECK_COST = 4 * 64;

  @Override
  public Spec spec() {
    return Spec.named(
            "nbody.cuda",
            "Times an all-pairs gravity step on a GPU, once its answer has been checked against"
                + " FP64.")
        .benchmark()
        .requirements("a GPU")
        .onGpu(params -> GpuUse.ofSystems(1, params.value(BODIES), NbodyAxes.isFp64(params)))
        .axes(BODIES, NbodyAxes.PRECISION, WINDOW)
        .metrics(Clients.INTERACTIONS, ON_DEVICE, NbodyAxes.GFLOPS)
        .latencies(Clients.STEP, CudaBenchmark.DEVICE_STEP)
        .deadlines(NbodyCuda::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Child fork =
        JmhTrial.of(trial, CudaBenchmark.class)
            .passing(BODIES, NbodyAxes.PRECISION)
            .seeded()
            .runFor(trial.value(WINDOW));
    double onDevice = 1e9 * fork.value("interactions") / fork.value("deviceNanos");
    trial.record(Clients.INTERACTIONS, fork.value("interactions"));
    trial.record(ON_DEVICE, onDevice);
    trial.record(NbodyAxes.GFLOPS, NbodyAxes.gflops(trial.params(), onDevice));
    for (Latency latency : List.of(Clients.STEP, CudaBenchmark.DEVICE_STEP)) {
      trial.record(latency, fork.latency(latency.name()));
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return GpuLoop.inShell(GpuLoop.of("nbody", params, BODIES, NbodyAxes.PRECISION, WINDOW));
  }

  private static Deadlines deadlines(Params params) {
    double bodies = params.value(BODIES);
    Duration step =
        WorkEstimates.timeOnGpu(bodies * bodies, NbodyAxes.isFp64(params))
            .plus(WorkEstimates.timeOnCore(CHECK_COST * bodies));
    Deadlines running = JmhTrial.deadlines(step, params.value(WINDOW));
    return running.plus(WorkEstimates.GPU_START_UP.multipliedBy(3));
  }
}
