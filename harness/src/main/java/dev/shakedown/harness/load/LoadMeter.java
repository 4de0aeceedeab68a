package dev.shakedown.harness.load;

import dev.shakedown.harness.process.Clock;
import dev.shakedown.results.folder.LoadFile;
import dev.shakedown.results.model.LoadSample;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.stats.RunningMean;
import java.io.IOException;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Records the host's load in a run's {@code load.csv}. It has no thread of its own and works only
 * when a trial has ended, so nothing of it runs beside a benchmark. The kernel's totals still cover
 * all the time in between.
 */
public final class LoadMeter implements AutoCloseable {
  private static final long COMPUTE_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(40);
  private static final long MEMORY_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(400);
  private static final long SAMPLE_INTERVAL_NS = TimeUnit.SECONDS.toNanos(1);

  /** After a long trial the compute task is timed several times, but no more often than this. */
  private static final int MAX_REPEATS = 25;

  /** Reading the times of many processes is slow, so a sample lasts this many times as long. */
  private static final int MIN_SAMPLE_TO_READING_RATIO = 400;

  /** A sample lasts at least this part of the run so far, so that a week has fewer than 10,000. */
  private static final int MAX_RUN_TO_SAMPLE_RATIO = 1000;

  private final Clock clock;
  private final LoadFile file;
  private final ReferenceTasks referenceTasks = new ReferenceTasks();
  private final boolean timesMemory;
  private final long beganNs;
  private RunningMean computeLogs = new RunningMean();
  private RunningMean memoryLogs = new RunningMean();
  private long lastComputeNs;
  private long lastMemoryNs;
  private long nextSampleNs;
  private @Nullable Totals last;

  private record Totals(long atNs, CpuTimes host, long ownNs) {}

  public LoadMeter(Path folder, Plan plan, Clock clock) throws IOException {
    this.clock = clock;
    beganNs = clock.nanoTime();
    lastComputeNs = beganNs - COMPUTE_INTERVAL_NS;
    lastMemoryNs = beganNs - MEMORY_INTERVAL_NS;
    file = LoadFile.openToAppend(folder);
    // Trials that overlap leave no moment at which their own use of memory would not count.
    timesMemory = plan.points().stream().allMatch(point -> plan.concurrencyOf(point) == 1);
    timeReferenceTasks();
    sample();
  }

  public void trialEnded() {
    timeReferenceTasks();
    if (clock.nanoTime() >= nextSampleNs) {
      sample();
    }
  }

  @Override
  public void close() {
    sample();
    referenceTasks.close();
  }

  private void timeReferenceTasks() {
    long nowNs = clock.nanoTime();
    long repeats = Math.min(MAX_REPEATS, (nowNs - lastComputeNs) / COMPUTE_INTERVAL_NS);
    for (long i = 0; i < repeats; i++) {
      computeLogs.add(Math.log((double) referenceTasks.computeNs()));
      lastComputeNs = nowNs;
    }
    if (timesMemory && nowNs - lastMemoryNs >= MEMORY_INTERVAL_NS) {
      memoryLogs.add(Math.log((double) referenceTasks.memoryNs()));
      lastMemoryNs = nowNs;
    }
  }

  private void sample() {
    long readingBeganNs = clock.nanoTime();
    Totals totals = readTotals();
    // The first reading is slow only because it loads classes.
    long readingNs = last == null ? 0 : clock.nanoTime() - readingBeganNs;
    if (last != null && totals != null) {
      write(last, totals);
    }
    last = totals;

    long forSlowReadingNs = MIN_SAMPLE_TO_READING_RATIO * readingNs;
    long forLongRunNs = (readingBeganNs - beganNs) / MAX_RUN_TO_SAMPLE_RATIO;
    nextSampleNs =
        readingBeganNs + Math.max(SAMPLE_INTERVAL_NS, Math.max(forSlowReadingNs, forLongRunNs));
  }

  private @Nullable Totals readTotals() {
    long ownNs = CpuTimes.ownNs();
    return CpuTimes.read().map(host -> new Totals(clock.nanoTime(), host, ownNs)).orElse(null);
  }

  private void write(Totals from, Totals to) {
    int cpus = to.host.cpus();
    if (cpus != from.host.cpus()) {
      return; // The totals are of different CPUs.
    }
    long durationNs = to.atNs - from.atNs;
    long stolenNs = to.host.stolenNs() - from.host.stolenNs();
    long idleNs = to.host.idleNs() - from.host.idleNs();
    try {
      file.append(
          new LoadSample(
              durationNs,
              cpus,
              cpus * durationNs - idleNs - stolenNs,
              to.ownNs - from.ownNs,
              stolenNs,
              geometricMean(computeLogs),
              geometricMean(memoryLogs),
              clock.now().truncatedTo(ChronoUnit.MILLIS)));
    } catch (IOException diskFull) {
      // The next trial's record reports that. A run with too few samples counts as having none.
    }
    computeLogs = new RunningMean();
    memoryLogs = new RunningMean();
  }

  private static long geometricMean(RunningMean logs) {
    return logs.count() == 0 ? 0 : Math.round(Math.exp(logs.mean()));
  }
}
