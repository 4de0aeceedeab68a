package dev.shakedown.bench.jmh;

import dev.shakedown.bench.fork.Heartbeat;
import dev.shakedown.bench.fork.PendingLatencies;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.nativekernels.MessageLoop;
import dev.shakedown.nativekernels.NativeFaultException;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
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
import org.openjdk.jmh.infra.IterationParams;

/**
 * Exchanges messages between each JMH thread and its own peer process. One JNA call sends a whole
 * batch, to spread the cost of the call, and the native loop times and checks every message.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 3, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public abstract class MessageBenchmark {
  /** A batch holds at most this many bytes, unless a single message is larger. */
  public static final int BATCH_BYTES = 16 << 20;

  /** At a fixed rate, a batch lasts at most 10 ms, unless messages are further apart than that. */
  private static final int PACED_BATCHES_PER_SECOND = 100;

  /** The peer has this long to report why the exchange broke. */
  private static final Duration PEER_REPORT_TIMEOUT = Duration.ofSeconds(5);

  @Param({"shm", "unix", "tcp"})
  public String transport;

  @Param({"8", "65536"})
  public int bytes;

  @Param("0")
  public int rate;

  private TrialProcesses processes;
  private MessageLoop loop;
  private Child peer;
  private int batch;
  private long iterationEndNs;

  /** JMH reports this counter as a rate, beside its own score of batches per second. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Work {
    public long messages;
  }

  /** Returns the peer's launch with any options that this pattern of exchange needs. */
  abstract Launch configurePeer(Launch launch, int batchSize);

  abstract void exchange(MessageLoop messages, int batchSize);

  abstract Latency latency();

  @Setup
  public void connect(BenchmarkProcesses state) {
    int maxByBytes = BATCH_BYTES / bytes;
    int maxByRate = rate == 0 ? Integer.MAX_VALUE : rate / PACED_BATCHES_PER_SECOND;
    batch = Math.max(1, Math.min(MessageLoop.MAX_WINDOW_SIZE, Math.min(maxByBytes, maxByRate)));
    processes = state.processes();
    try {
      loop = new MessageLoop(bytes);
      Launch launch =
          Launch.withStatusLines("peer", NativeFile.PEER)
              .option("transport", transport)
              .option("address", loop.listen(transport))
              .option("bytes", bytes);
      peer = processes.start(configurePeer(launch, batch)).awaitPhase("exchange");
      loop.accept();
    } catch (NativeFaultException e) {
      throw new TrialEnded(NativeFaults.of(e));
    }
  }

  @Setup(Level.Iteration)
  public void pace(IterationParams iteration) {
    loop.pace(rate);
    iterationEndNs = System.nanoTime() + iteration.getTime().convertTo(TimeUnit.NANOSECONDS);
  }

  @Benchmark
  public void batch(Work work, Control control) {
    boolean timed = JmhControl.isTimed(control);
    exchangeBatch();
    // Untimed calls go on for as long as another pair is stuck, so they must not count as progress.
    if (timed) {
      work.messages += batch;
      Heartbeat.workDone();
    }
  }

  /**
   * First sends the messages that a stall has delayed past the end of the iteration, because they
   * are the slowest of all. That gets a time limit, since the requested rate may be out of reach.
   */
  @TearDown(Level.Iteration)
  public void reportLatencies(IterationParams iteration) {
    long deadlineNs = System.nanoTime() + iteration.getTime().convertTo(TimeUnit.NANOSECONDS);
    while (loop.nextDue() < iterationEndNs && System.nanoTime() < deadlineNs) {
      exchangeBatch();
      Heartbeat.workDone();
    }
    Histogram latencies = new Histogram(3);
    loop.takeLatencies(latencies::recordValueWithCount);
    PendingLatencies.add(latency().name(), latencies);
  }

  @TearDown
  public void disconnect() {
    loop.close();
    peer.awaitSuccess();
  }

  private void exchangeBatch() {
    try {
      exchange(loop, batch);
    } catch (NativeFaultException e) {
      throw new TrialEnded(rootCause(NativeFaults.of(e)));
    }
  }

  /** If the peer crashed or got a wrong message, its fault is the cause of the broken pipe here. */
  private Fault rootCause(Fault local) {
    if (local.outcome() == Outcome.FAILED) {
      try {
        processes.pauseUntil(System.nanoTime() + PEER_REPORT_TIMEOUT.toNanos());
      } catch (TrialEnded inPeer) {
        return inPeer.fault();
      }
    }
    return local;
  }
}
