package dev.shakedown.bench.jmh;

import dev.shakedown.bench.fork.Heartbeat;
import dev.shakedown.bench.fork.PendingLatencies;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.GpuSimulation;
import dev.shakedown.nativekernels.NativeFaultException;
import dev.shakedown.results.model.Latency;
import java.time.Duration;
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
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Control;

/**
 * Steps of the CUDA n-body kernels on the first visible GPU, by the wall clock and the device's.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 3, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public class CudaBenchmark {
  public static final Latency DEVICE_STEP = new Latency("device_step", "step on the device");

  /** As many as cuda-samples' nbody times between two events. */
  private static final int BATCH = 10;

  /** Past this, a launch costs nothing beside a step, and a batch would only outlast the window. */
  private static final Duration LONG_STEP = Duration.ofMillis(5);

  @Param("131072")
  public int bodies;

  @Param({"fp32", "fp64"})
  public String precision;

  @Param("1")
  public long seed;

  private final Histogram steps = new Histogram(3);
  private final Histogram deviceSteps = new Histogram(3);
  private GpuSimulation simulation;
  private int batch;

  /** JMH reports these beside batches a second. The first over the second is the device's rate. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Work {
    public long interactions;
    public long deviceNanos;
  }

  @Setup
  public void create(BenchmarkParams params) {
    if (params.getThreads() != 1) {
      throw new IllegalArgumentException("this benchmark takes one thread");
    }
    try {
      simulation = new GpuSimulation(bodies, precision.equals("fp64"), seed);
      Heartbeat.workDone();
      simulation.check();
      Heartbeat.workDone();
      batch = simulation.steps(1) < LONG_STEP.toNanos() ? BATCH : 1;
    } catch (NativeFaultException e) {
      throw new TrialEnded(NativeFaults.of(e));
    }
  }

  @Benchmark
  public void launch(Work work, Control control) {
    boolean timed = JmhControl.isTimed(control);
    long began = System.nanoTime();
    long onDevice;
    try {
      onDevice = simulation.steps(batch);
    } catch (NativeFaultException e) {
      throw new TrialEnded(NativeFaults.of(e));
    }
    if (timed) {
      steps.recordValue((System.nanoTime() - began) / batch);
      deviceSteps.recordValue(onDevice / batch);
      work.interactions += (long) bodies * bodies * batch;
      work.deviceNanos += onDevice;
      Heartbeat.workDone();
    }
  }

  @TearDown(Level.Iteration)
  public void reportLatencies() {
    PendingLatencies.add(Clients.STEP.name(), steps);
    PendingLatencies.add(DEVICE_STEP.name(), deviceSteps);
    steps.reset();
    deviceSteps.reset();
  }

  /** A card that miscalculates only when hot gets past the first check, but not past this one. */
  @TearDown
  public void finish() {
    try {
      simulation.check();
      simulation.close();
    } catch (NativeFaultException e) {
      throw new TrialEnded(NativeFaults.of(e));
    }
  }
}
