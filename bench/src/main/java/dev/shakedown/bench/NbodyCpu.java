package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.fork.JmhTrial;
import dev.shakedown.bench.jmh.NbodyBenchmark;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** The speed of the n-body kernel, which a throttled or faulty CPU fails to reach or gets wrong. */
@AutoService(Scenario.class)
public final class NbodyCpu implements Scenario {

  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(4096);
  private static final Axis<String> METHOD =
      Axis.choice(
              "method",
              "each pair from both sides, as on a GPU, or once for both",
              "all-pairs",
              "symmetric")
          .byDefault("all-pairs");
  private static final Axis<Integer> THREADS =
      Axis.count("threads", "threads that share each step", 1, 4096)
          .orWord("all", host -> Cpu.usable())
          .byHost(
              "1, all (every usable CPU)",
              host -> Stream.of(1, Cpu.usable()).distinct().map(String::valueOf).toList());
  private static final Axis<String> PIN =
      Axis.choice("pin", "whether each of several threads keeps to one CPU", "on", "off")
          .byDefault("on");
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("1s");

  @Override
  public Spec spec() {
    return Spec.named(
            "nbody.cpu",
            "Times a native gravity step, once its answer has been checked against FP64.")
        .benchmark()
        .axes(BODIES, NbodyAxes.PRECISION, METHOD, THREADS, Isa.AXIS, WINDOW)
        .optional(PIN, "on")
        .needs(Isa::skipReason)
        .needs(params -> ResourceLimits.lackOfMemory(memory(params)))
        .caveatWhen(
            NbodyCpu::isSymmetric,
            "The symmetric method is credited with N² interactions a step and evaluates half of"
                + " them, so do not compare that rate with a GPU's.")
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(THREADS), 1, 0))
        .metrics(Clients.INTERACTIONS, NbodyAxes.GFLOPS)
        .latencies(Clients.STEP)
        .deadlines(NbodyCpu::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Child fork =
        JmhTrial.of(trial, NbodyBenchmark.class)
            .passing(passed(trial.params()))
            .seeded()
            .runFor(trial.value(WINDOW));
    double interactions = fork.value("interactions");
    trial.record(Clients.INTERACTIONS, interactions);
    trial.record(NbodyAxes.GFLOPS, gflops(trial.params(), interactions));
    trial.record(Clients.STEP, fork.latency(Clients.STEP.name()));
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    Launch solo = Launch.withStatusLines("solo", NativeFile.SOLO).option("task", "nbody");
    return Optional.of(
        ShellTrial.of(
            ShellTrial.line(params.passedTo(params.passedTo(solo, WINDOW), passed(params))),
            NativeFile.SOLO));
  }

  private static Axis<?>[] passed(Params params) {
    return Stream.of(BODIES, NbodyAxes.PRECISION, METHOD, THREADS, Isa.AXIS, PIN)
        .filter(params::has)
        .toArray(Axis<?>[]::new);
  }

  private static boolean isSymmetric(Params params) {
    return params.value(METHOD).equals("symmetric");
  }

  /** The symmetric method evaluates half the pairs, and the reaction costs each 6 flops more. */
  private static double gflops(Params params, double interactions) {
    return isSymmetric(params)
        ? NbodyAxes.gflops(params, interactions / 2) + 6 * interactions / 2 / 1e9
        : NbodyAxes.gflops(params, interactions);
  }

  /** Ten numbers for each body, and in the symmetric method three more on each thread. */
  private static long memory(Params params) {
    long numbers = 10 + (isSymmetric(params) ? 3L * params.value(THREADS) : 0);
    return numbers * params.value(BODIES) * (NbodyAxes.isFp64(params) ? Double.BYTES : Float.BYTES);
  }

  private static Deadlines deadlines(Params params) {
    double bodies = params.value(BODIES);
    Duration step =
        WorkEstimates.timeOnCore(bodies * bodies / Math.min(params.value(THREADS), Cpu.usable()));
    return JmhTrial.deadlines(step, params.value(WINDOW));
  }
}
