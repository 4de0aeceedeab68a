package dev.shakedown.bench.jmh;

import dev.shakedown.bench.fork.Heartbeat;
import dev.shakedown.bench.fork.PendingLatencies;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.Simulation;
import dev.shakedown.results.model.Outcome;
import java.util.Locale;
import org.HdrHistogram.Histogram;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Control;

/** Times steps of the native n-body kernel on the CPU, and checks its answer before and after. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 3, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public class NbodyBenchmark {
  private static final int CHECKED_BODIES = 64;

  @Param("4096")
  public int bodies;

  @Param({"fp32", "fp64"})
  public String precision;

  @Param("all-pairs")
  public String method;

  @Param("1")
  public int threads;

  @Param("on")
  public String pin;

  @Param("best")
  public String isa;

  @Param("1")
  public long seed;

  private final Histogram steps = new Histogram(3);
  private Simulation simulation;

  /** JMH reports this counter as a rate, beside its own score of steps per second. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Work {
    public long interactions;
  }

  @Setup
  public void create() {
    Simulation.Kernel kernel =
        new Simulation.Kernel(precision.equals("fp64"), isa, method.equals("symmetric"));
    simulation = new Simulation(bodies, kernel, threads, pin.equals("on"), seed);
    check();
    Heartbeat.workDone();
  }

  @Benchmark
  public void step(Work work, Control control) {
    boolean timed = JmhControl.isTimed(control);
    long startNs = System.nanoTime();
    simulation.step();
    if (timed) {
      steps.recordValue(System.nanoTime() - startNs);
      work.interactions += (long) bodies * bodies;
      Heartbeat.workDone();
    }
  }

  @TearDown(Level.Iteration)
  public void reportLatencies() {
    PendingLatencies.add(Clients.STEP.name(), steps);
    steps.reset();
  }

  /** This second check catches a CPU that computes wrongly only when it is hot. */
  @TearDown
  public void finish() {
    check();
    simulation.close();
  }

  private void check() {
    double error = simulation.error(CHECKED_BODIES);
    if (error > simulation.tolerance()) {
      throw new TrialEnded(
          Outcome.WRONG,
          String.format(
              Locale.ROOT,
              "accelerations differ from the FP64 reference by %.1e (tolerance %.1e)",
              error,
              simulation.tolerance()));
    }
  }
}
