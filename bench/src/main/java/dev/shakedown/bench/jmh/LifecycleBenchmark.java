package dev.shakedown.bench.jmh;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.StopMethod;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialProcesses;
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

/** Times the start, the exit and the restart of a real client process, one shot at a time. */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 10)
@Measurement(iterations = 100)
@Fork(3)
public class LifecycleBenchmark {
  /** Holds at most one client. It is empty when a shot begins. */
  @State(Scope.Thread)
  public static class ClientSlot {
    @Param("CPU")
    public Sharing sharing;

    @Param({"EXIT", "SIGINT", "SIGKILL"})
    public StopMethod stop;

    @Param("256")
    public int bodies;

    @Param("1")
    public long seed;

    private TrialProcesses processes;
    private Launch launch;
    private @Nullable Child client;

    @Setup
    public void prepare(BenchmarkProcesses state) {
      processes = state.processes();
      launch = new Clients(sharing, seed).endless("client", bodies);
    }

    @TearDown(Level.Iteration)
    public void stopRemainingClient() {
      if (client != null) {
        stopClient(StopMethod.EXIT);
      }
    }

    void startClient() {
      client = processes.start(launch);
      Clients.firstResultAt(client);
    }

    void stopClient(StopMethod method) {
      requireNonNull(client).signal(method.signal());
      client.awaitExit();
      client = null;
    }
  }

  /** A slot whose client is already computing when the shot begins. */
  @State(Scope.Thread)
  public static class RunningClient extends ClientSlot {
    @Setup(Level.Iteration)
    public void startBeforeShot() {
      startClient();
    }
  }

  /** Times from the launch to the first checked result. */
  @Benchmark
  public void start(ClientSlot slot) {
    slot.startClient();
  }

  /** Times from the signal until the client and all its children have exited. */
  @Benchmark
  public void exit(RunningClient slot) {
    slot.stopClient(slot.stop);
  }

  /** Times from the signal to the first checked result of the next client. */
  @Benchmark
  public void restart(RunningClient slot) {
    slot.stopClient(slot.stop);
    slot.startClient();
  }
}
