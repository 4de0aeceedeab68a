package dev.shakedown.bench.jmh;

import dev.shakedown.nativekernels.Simulation;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Control;

/** Measures one core's peak rate of multiply-adds, as a reference for {@link NbodyBenchmark}. */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 3, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public class PeakBenchmark {
  private static final int ROUNDS = 100_000;

  @Param({"fp32", "fp64"})
  public String precision;

  @Param("best")
  public String isa;

  /** JMH reports this counter as a rate, beside its own score of calls per second. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Work {
    public long flops;
  }

  @Benchmark
  public void multiplyAdd(Work work, Control control) {
    boolean timed = JmhControl.isTimed(control);
    long flops = Simulation.multiplyAdd(isa, precision.equals("fp64"), ROUNDS);
    work.flops += timed ? flops : 0;
  }
}
