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

/**
 * Measures the speed of the n-body kernel on the CPU, and checks its answer. A throttled CPU shows
 * as a low rate, and a faulty one as a wrong answer.
 */
@AutoService(Scenario.class)
public final class NbodyCpu implements Scenario {
  private static final String SYMMETRIC = "symmetric";

  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(4096);
  private static final Axis<String> METHOD =
      Axis.choice(
              "method",
              "all-pairs evaluates each pair of bodies twice, as a GPU does, and symmetric only"
                  + " once",
              "all-pairs",
              SYMMETRIC)
          .byDefault("all-pairs");
  private static final Axis<Integer> THREADS =
      Axis.count("threads", "how many threads compute each step", 1, 4096)
          .orWord("all", host -> Cpu.usableCount())
          .byHost(
              "1, all (every usable CPU)",
              host -> Stream.of(1, Cpu.usableCount()).distinct().map(String::valueOf).toList());
  private static final Axis<String> PIN =
      Axis.choice(
              "pin",
              "whether each thread is pinned to a CPU, when there are several threads",
              "on",
              "off")
          .byDefault("on");
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("1s");

  /** The symmetric method spends this many more flops on each pair, for the opposite force. */
  private static final int REACTION_FLOPS = 6;

  @Override
  public Spec spec() {
    return Spec.named(
            "nbody.cpu",
            "Measures the speed of an n-body simulation on the CPU, and checks its answer against"
                + " an FP64 reference.")
        .benchmark()
        .axes(BODIES, NbodyAxes.PRECISION, METHOD, THREADS, Isa.AXIS, WINDOW)
        .optional(PIN, "on")
        .needs(Isa::skipReason)
        .needs(params -> ResourceLimits.lackOfMemory(memoryBytes(params)))
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(THREADS), 1, 0))
        .caveatWhen(
            NbodyCpu::isSymmetric,
            "With method=symmetric, a step counts as N² interactions although it evaluates only"
                + " half of them, so do not compare that rate with a GPU's.")
        .metrics(Clients.INTERACTIONS, NbodyAxes.GFLOPS)
        .latencies(Clients.STEP)
        .deadlines(NbodyCpu::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Child fork =
        JmhTrial.of(trial, NbodyBenchmark.class)
            .passing(kernelAxes(trial.params()))
            .seeded()
            .runFor(trial.value(WINDOW));
    double interactionsPerSecond = fork.value("interactions");
    trial.record(Clients.INTERACTIONS, interactionsPerSecond);
    trial.record(NbodyAxes.GFLOPS, gflops(trial.params(), interactionsPerSecond));
    trial.recordFrom(fork, Clients.STEP);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    Launch program = Launch.withStatusLines("solo", NativeFile.SOLO).option("task", "nbody");
    program = params.passedTo(program, WINDOW);
    program = params.passedTo(program, kernelAxes(params));
    return Optional.of(ShellTrial.of(ShellTrial.line(program), NativeFile.SOLO));
  }

  /** Returns the parameters that the kernel takes. A point has {@code pin} only if it was given. */
  private static Axis<?>[] kernelAxes(Params params) {
    return Stream.of(BODIES, NbodyAxes.PRECISION, METHOD, THREADS, Isa.AXIS, PIN)
        .filter(params::has)
        .toArray(Axis<?>[]::new);
  }

  private static boolean isSymmetric(Params params) {
    return params.value(METHOD).equals(SYMMETRIC);
  }

  private static double gflops(Params params, double interactionsPerSecond) {
    if (!isSymmetric(params)) {
      return NbodyAxes.gflops(params, interactionsPerSecond);
    }
    double pairsPerSecond = interactionsPerSecond / 2;
    return NbodyAxes.gflops(params, pairsPerSecond) + REACTION_FLOPS * pairsPerSecond / 1e9;
  }

  /** Each body takes ten numbers, and with the symmetric method three more for each thread. */
  private static long memoryBytes(Params params) {
    long numbersPerBody = isSymmetric(params) ? 10 + 3L * params.value(THREADS) : 10;
    int bytesPerNumber = NbodyAxes.isFp64(params) ? Double.BYTES : Float.BYTES;
    return numbersPerBody * params.value(BODIES) * bytesPerNumber;
  }

  private static Deadlines deadlines(Params params) {
    double bodies = params.value(BODIES);
    int busyCpus = Math.min(params.value(THREADS), Cpu.usableCount());
    Duration step = WorkEstimates.timeOnCore(bodies * bodies / busyCpus);
    return JmhTrial.deadlines(step, params.value(WINDOW));
  }
}
