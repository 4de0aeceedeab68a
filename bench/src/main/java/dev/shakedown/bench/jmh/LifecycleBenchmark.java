package dev.shakedown.bench.jmh;

import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.Stop;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Crew;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Single shots of a real client process coming and going. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 10)
@Measurement(iterations = 100)
@Fork(3)
public class LifecycleBenchmark {
  @Param("CPU")
  public Sharing sharing;

  @Param({"EXIT", "SIGINT", "SIGKILL"})
  public Stop stop;

  @Param("256")
  public int bodies;

  @Param("1")
  public long seed;

  private Crew crew;
  private Launch launch;
  private @Nullable Child client;

  /** Has a client computing before the shot. */
  @State(Scope.Thread)
  public static class Running {
    @Setup(Level.Iteration)
    public void start(LifecycleBenchmark benchmark) {
      benchmark.start();
    }
  }

  @Setup
  public void prepare(Processes processes) throws IOException {
    crew = processes.crew();
    launch = new Clients(sharing, seed).endless("client", bodies);
  }

  /** From the launch to the first checked result. */
  @Benchmark
  public void start() {
    client = crew.start(launch);
    Clients.firstResultAt(client);
  }

  /** From the signal until the client and all that it started have gone. */
  @Benchmark
  public void exit(Running running) {
    end(stop.signal());
  }

  @Benchmark
  public void restart(Running running) {
    end(stop.signal());
    start();
  }

  @TearDown(Level.Iteration)
  public void finishClient() {
    end(Signal.FINISH);
  }

  @TearDown
  public void close() {
    crew.close();
  }

  private void end(Signal signal) {
    if (client != null) {
      client.signal(signal);
      client.awaitExit();
      client = null;
    }
  }
}
