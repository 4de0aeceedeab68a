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
 * One pair: this JMH thread and a peer process. JMH drives batches, so that JNA's cost is spread
 * thin, and the native loop times and checks every message.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 3, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
public abstract class MessageBenchmark {
  /** A batch holds no more than this, unless one message does. */
  public static final int BATCH_BYTES = 16 << 20;

  /** A paced batch lasts no longer than a hundredth of a second, unless one message does. */
  private static final int PACED_BATCHES_A_SECOND = 100;

  /** How long a peer gets to say why the exchange broke. */
  private static final Duration LAST_WORDS = Duration.ofSeconds(5);

  @Param({"shm", "unix", "tcp"})
  public String transport;

  @Param({"8", "65536"})
  public int bytes;

  @Param("0")
  public int rate;

  private TrialProcesses crew;
  private MessageLoop loop;
  private Child peer;
  private int batch;
  private long scheduleEnds;

  /** JMH reports this beside batches a second. */
  @State(Scope.Thread)
  @AuxCounters
  public static class Work {
    public long messages;
  }

  abstract Launch peer(Launch launch, int batchSize);

  abstract void exchange(MessageLoop messages, int batchSize);

  abstract Latency latency();

  @Setup
  public void connect(BenchmarkProcesses processes) {
    int largest =
        Math.min(
            BATCH_BYTES / bytes, rate == 0 ? Integer.MAX_VALUE : rate / PACED_BATCHES_A_SECOND);
    batch = Math.max(1, Math.min(MessageLoop.MAX_WINDOW_SIZE, largest));
    crew = processes.processes();
    try {
      loop = new MessageLoop(bytes);
      Launch launch =
          Launch.withStatusLines("peer", NativeFile.PEER)
              .option("transport", transport)
              .option("address", loop.listen(transport))
              .option("bytes", bytes);
      peer = crew.start(peer(launch, batch)).awaitPhase("exchange");
      loop.accept();
    } catch (NativeFaultException e) {
      throw new TrialEnded(NativeFaults.of(e));
    }
  }

  @Setup(Level.Iteration)
  public void pace(IterationParams iteration) {
    loop.pace(rate);
    scheduleEnds = System.nanoTime() + iteration.getTime().convertTo(TimeUnit.NANOSECONDS);
  }

  @Benchmark
  public void batch(Work work, Control control) {
    boolean timed = JmhControl.isTimed(control);
    exchangeBatch();
    if (timed) { // untimed calls go on for as long as another pair is stuck, and are no progress
      work.messages += batch;
      Heartbeat.workDone();
    }
  }

  /**
   * Messages that a stall kept waiting past the end of the iteration are the slowest of all, so
   * they are sent too; for a bounded time, since the rate may be out of reach.
   */
  @TearDown(Level.Iteration)
  public void reportLatencies(IterationParams iteration) {
    long giveUp = System.nanoTime() + iteration.getTime().convertTo(TimeUnit.NANOSECONDS);
    while (loop.nextDue() < scheduleEnds && System.nanoTime() < giveUp) {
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
      throw new TrialEnded(explain(NativeFaults.of(e)));
    }
  }

  /** A broken pipe is only the symptom, if the peer crashed or got a wrong message. */
  private Fault explain(Fault seenHere) {
    if (seenHere.outcome() == Outcome.FAILED) {
      try {
        crew.pauseUntil(System.nanoTime() + LAST_WORDS.toNanos());
      } catch (TrialEnded seenThere) {
        return seenThere.fault();
      }
    }
    return seenHere;
  }
}
