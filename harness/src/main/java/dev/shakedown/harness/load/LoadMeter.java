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

  /** After a long trial the control is timed several times, but no more often than this. */
  private static final int MAX_REPEATS = 25;

  /** Reading the times of many processes is slow, and may take only one part in so many. */
  private static final int READING_SHARE = 400;

  /** Samples grow longer with the run, so that a week has fewer than 10,000. */
  private static final int RUN_SHARE = 1000;

  private final Clock clock;
  private final LoadFile file;
  private final ControlTasks control = new ControlTasks();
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
    timeControl();
    sample();
  }

  public void trialEnded() {
    timeControl();
    if (clock.nanoTime() >= nextSampleNs) {
      sample();
    }
  }

  @Override
  public void close() {
    sample();
    control.close();
  }

  private void timeControl() {
    long now = clock.nanoTime();
    for (long due = Math.min(MAX_REPEATS, (now - lastComputeNs) / COMPUTE_INTERVAL_NS);
        due > 0;
        due--) {
      computeLogs.add(Math.log((double) control.computeNs()));
      lastComputeNs = now;
    }
    if (timesMemory && now - lastMemoryNs >= MEMORY_INTERVAL_NS) {
      memoryLogs.add(Math.log((double) control.memoryNs()));
      lastMemoryNs = now;
    }
  }

  private void sample() {
    long readingBegan = clock.nanoTime();
    Totals now = readTotals();
    long readingNs = last == null ? 0 : clock.nanoTime() - readingBegan; // the first loads classes
    if (last != null && now != null) {
      write(last, now);
    }
    last = now;
    long longer = Math.max(READING_SHARE * readingNs, (readingBegan - beganNs) / RUN_SHARE);
    nextSampleNs = readingBegan + Math.max(SAMPLE_INTERVAL_NS, longer);
  }

  private @Nullable Totals readTotals() {
    long ownNs = CpuTimes.ownNs();
    return CpuTimes.read().map(host -> new Totals(clock.nanoTime(), host, ownNs)).orElse(null);
  }

  private void write(Totals from, Totals to) {
    int cpus = to.host.cpus();
    if (cpus != from.host.cpus()) {
      return; // the totals are of different CPUs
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
