package dev.shakedown.harness;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.evidence.CrashHandler;
import dev.shakedown.harness.nvidia.mps.Mps;
import dev.shakedown.harness.ports.PortEvidence;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.Subject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What the body of a scenario works with: its parameters, its processes and its measurements. */
public final class Trial {
  private final ScenarioInfo scenario;
  private final Params params;
  private final long seed;
  private final TrialProcesses processes;
  private final TrialEnvironment environment;
  private final SplittableRandom random;
  private final Map<String, Double> metrics = new LinkedHashMap<>();
  private final Map<String, Histogram> latencies = new LinkedHashMap<>();
  private FailureAnalyzer analyzer = FailureAnalyzer.NONE;
  private @Nullable Consumer<Outcome> onRunningOut;
  private long portsWanted;

  Trial(
      ScenarioInfo scenario,
      Params params,
      long seed,
      TrialProcesses processes,
      TrialEnvironment environment) {
    this.environment = environment;
    this.scenario = scenario;
    this.params = params;
    this.seed = seed;
    this.processes = processes;
    this.random = new SplittableRandom(seed);
  }

  public <T> T value(Axis<T> axis) {
    return params.value(axis);
  }

  public Params params() {
    return params;
  }

  /** Given as {@code --seed}, this makes the first trial of a run repeat this one's choices. */
  public long seed() {
    return seed;
  }

  /** The source of every random choice. */
  public SplittableRandom random() {
    return random;
  }

  /** The {@code TMPDIR} of this trial's processes, which is removed when it ends. */
  public Path folder() {
    return processes.folder();
  }

  public Child start(Launch launch) {
    return processes.start(CrashHandler.notedIn(processes.folder(), environment.configure(launch)));
  }

  /** The daemon that its clients attach to, which is running. Only a point under MPS has one. */
  public Mps mps() {
    return requireNonNull(environment.mps, "this point is not under MPS");
  }

  public void afterwards(FailureAnalyzer added) {
    analyzer = added;
  }

  /**
   * From now on, a failure for lack of ports is the exhaustion that the scenario expects, if the
   * range had no room for so many more. The listener is told how it showed, such as by a hang, and
   * may still record figures.
   */
  public void expectPortsToRunOut(long wanted, Consumer<Outcome> listener) {
    portsWanted = wanted;
    onRunningOut = listener;
  }

  /** Waits until a time on the clock of {@link System#nanoTime}, still watching every child. */
  public void pauseUntil(long time) {
    processes.pauseUntil(time);
  }

  /** If so, the trial will be run again, and its body should blame no pause on the host. */
  public boolean wasSuspended() {
    return processes.wasSuspended();
  }

  public void record(Metric metric, double value) {
    put(metric, null, value);
  }

  /**
   * Records the value of one part, such as one of the trial's GPUs. Each subject gets its own
   * result, and is held to the metric's limits.
   */
  public void record(Metric metric, Subject subject, double value) {
    put(metric, subject, value);
  }

  /** The figure of one link between two hosts, beside the trial's own. */
  public void recordLink(Metric metric, String one, String other, double value) {
    record(metric, Subject.link(one, other), value);
  }

  public void record(Latency latency, Duration sample) {
    histogram(latency).recordValue(sample.toNanos());
  }

  public void record(Latency latency, Histogram samples) {
    if (samples.getTotalCount() > 0) {
      histogram(latency).add(samples);
    }
  }

  /** Tells the listener, and returns true, if the scenario expected ports to run out like this. */
  boolean takesAsExpected(PortEvidence ports, Outcome how) {
    if (onRunningOut == null || !ports.leftNoRoomFor(portsWanted)) {
      return false;
    }
    onRunningOut.accept(how);
    return true;
  }

  FailureAnalyzer aftermath() {
    return analyzer;
  }

  Map<String, Double> metrics() {
    return metrics;
  }

  Map<String, SparseHistogram> latencies() {
    Map<String, SparseHistogram> filled = new LinkedHashMap<>();
    latencies.forEach((name, histogram) -> filled.put(name, SparseHistogram.of(histogram)));
    return filled;
  }

  private void put(Metric metric, @Nullable Subject subject, double value) {
    MetricKey key = new MetricKey(metric.name(), subject);
    if (!scenario.metrics().contains(metric) || !Double.isFinite(value)) {
      throw new IllegalArgumentException("cannot record " + value + " as " + key);
    }
    metrics.put(key.toString(), value);
  }

  private Histogram histogram(Latency latency) {
    if (!scenario.latencies().contains(latency)) {
      throw new IllegalArgumentException("the spec has no latency " + latency.name());
    }
    return latencies.computeIfAbsent(latency.name(), name -> new Histogram(3));
  }
}
