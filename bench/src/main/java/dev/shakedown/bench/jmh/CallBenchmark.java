package dev.shakedown.bench.jmh;

import dev.shakedown.nativekernels.Simulation;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Control;

/** Measures the cost of a JNA call, which every native benchmark pays once per step or batch. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 3, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public class CallBenchmark {
  private static final int BATCH = 1000;

  private Simulation simulation;

  /** JMH reports this counter as a rate, beside its own score of batches per second. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Work {
    public long calls;
  }

  @Setup
  public void create() {
    simulation = new Simulation(2, new Simulation.Kernel(false, "portable", false), 1, false, 1);
  }

  /** The native function takes a pointer, as a step does, but does almost no work. */
  @Benchmark
  public double batch(Work work, Control control) {
    boolean timed = JmhControl.isTimed(control);
    double sum = 0;
    for (int i = 0; i < BATCH; i++) {
      sum += simulation.tolerance();
    }
    work.calls += timed ? BATCH : 0;
    return sum;
  }

  @TearDown
  public void finish() {
    simulation.close();
  }
}
