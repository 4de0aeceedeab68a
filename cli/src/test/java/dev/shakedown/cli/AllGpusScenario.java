package dev.shakedown.cli;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.GpuAxis;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Subject;
import java.time.Duration;
import java.util.List;

/** A plug-in for {@link MonitorIT}, whose trials hold a set of GPUs and measure each of them. */
public final class AllGpusScenario implements Scenario {
  private static final Metric POSITION = Metric.higher("position", "position", Metric.PER_SECOND);
  private static final Axis<Duration> HOLD =
      Axis.duration("hold", "how long the trial lasts", "1ms", "1h").byDefault("1ms");

  @Override
  public Spec spec() {
    return Spec.named("site.all", "Notes which GPUs its processes see.")
        .onGpuSet(params -> GpuUse.of(1, 0))
        .axes(HOLD)
        .metrics(POSITION)
        .deadlines(params -> Deadlines.allowing(Duration.ZERO, params.value(HOLD)));
  }

  @Override
  public void run(Trial trial) {
    List<String> gpus = GpuAxis.indices(trial.params());
    for (int position = 0; position < gpus.size(); position++) {
      trial.record(POSITION, Subject.gpu(gpus.get(position)), position + 1);
    }
    String script = "echo $CUDA_VISIBLE_DEVICES >visible";
    trial.start(Launch.of("shell", List.of("sh", "-c", script))).awaitSuccess();
    trial.pauseUntil(System.nanoTime() + trial.value(HOLD).toNanos());
  }
}
