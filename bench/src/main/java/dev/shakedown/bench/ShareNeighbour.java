package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.MeasurementWindow;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.mps.MpsClientLimits;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.results.model.Metric;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a hog does to the tail of a client with small kernels, as an inference server has. */
@AutoService(Scenario.class)
public final class ShareNeighbour implements Scenario {
  private static final String HOG = "hog";
  private static final Axis<Sharing> SHARING =
      Sharing.AXIS.byDefault(Sharing.TIME_SLICE, Sharing.MPS);
  private static final Axis<String> NEIGHBOUR =
      Axis.choice("neighbour", "who else uses the GPU", "alone", HOG);
  private static final Axis<Integer> CAP = MpsClientLimits.THREAD_PERCENT.byDefault(100, 50);
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault("128k");
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("2s");
  private static final Metric STEPS =
      Metric.higher("steps_per_second", "small steps", Metric.PER_SECOND);

  @Override
  public Spec spec() {
    return Spec.named(
            "share.neighbour",
            "Times every step of a 256-body client, alone and beside a hog of so many bodies, which"
                + " MPS may cap.")
        .benchmark()
        .requirements("a GPU; MPS unless sharing=time-slice")
        .axes(SHARING)
        .onGpu(params -> GpuUse.ofClients(params, hasHog(params) ? 2 : 1))
        .axes(NEIGHBOUR)
        .axisWhen(
            CAP,
            "with neighbour=hog under MPS",
            params -> hasHog(params) && params.value(SHARING).isMps())
        .axes(BODIES, WINDOW)
        .needs(MpsClientLimits::skipReason)
        .metrics(STEPS)
        .latencies(Clients.STEP)
        .deadlines(ShareNeighbour::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Clients clients = Clients.of(trial);
    Child small = trial.start(clients.timed("small client", Clients.PROBE_BODIES));
    Optional<Child> hog = hog(clients, trial.params()).map(trial::start);
    hog.ifPresent(
        child -> MpsClientLimits.check(child.awaitValue("first_result_at"), trial.params()));
    double interactions =
        Clients.awaitThroughput(
            trial,
            small,
            MeasurementWindow.open(trial.clock(), List.of(small), trial.value(WINDOW)));
    trial.record(STEPS, interactions / Clients.PROBE_BODIES / Clients.PROBE_BODIES);
    hog.ifPresent(
        child -> {
          child.signal(Signal.FINISH);
          child.awaitSuccess();
        });
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    Clients clients = Clients.of(params, 1);
    String small =
        ShellTrial.lasting(
            params.value(WINDOW), clients.endless("small client", Clients.PROBE_BODIES));
    String script =
        hog(clients, params)
            .map(
                hog ->
                    ShellTrial.lasting(params.value(WINDOW), hog) + " & " + small + " && wait $!")
            .orElse(small);
    return Optional.of(clients.inShell(script));
  }

  private static boolean hasHog(Params params) {
    return params.value(NEIGHBOUR).equals(HOG);
  }

  private static Optional<Launch> hog(Clients clients, Params params) {
    return Optional.of(MpsClientLimits.on(clients.endless(HOG, params.value(BODIES)), params))
        .filter(hog -> hasHog(params));
  }

  private static Deadlines deadlines(Params params) {
    Duration silence = WorkEstimates.longestSilence(params, 2, MpsClientLimits.slowdown(params));
    return Deadlines.allowing(silence, params.value(WINDOW).plus(silence));
  }
}
