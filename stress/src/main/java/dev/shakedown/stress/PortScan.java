package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.MeasurementWindow;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Has unrelated processes compete for a few ports. compute-sanitizer scans from a base port through
 * {@code --max-connections} ports and waits when all are taken, so a host that runs many CI jobs
 * sees their tests time out.
 */
@AutoService(Scenario.class)
public final class PortScan implements Scenario {
  private static final int MAX_PORTS = 4096;

  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "processes that want a port at once", 1, 4096)
          .byDefault(5, 10, 20, 40, 80);
  private static final Axis<Integer> PORTS =
      Axis.count("ports", "ports in the range", 1, MAX_PORTS).byDefault(10);
  private static final Axis<Integer> BASE =
      Axis.count("base", "the first port of the range", 1024, 65_536 - MAX_PORTS).byDefault(49_152);
  private static final Axis<Duration> HOLD =
      Axis.duration("hold", "how long a process keeps its port", "1ms", "1h").byDefault("150ms");
  private static final Axis<Duration> RETRY =
      Axis.duration("retry", "the wait between searches", "1ms", "1h").byDefault("100ms");
  private static final Axis<Duration> PATIENCE =
      Axis.duration("patience", "when a process gives up", "1ms", "1h").byDefault("500ms");
  private static final String SCAN = "scan";
  private static final Axis<String> STRATEGY =
      Axis.choice(
              "strategy",
              "scan the range, bind port 0, or bind a Unix socket",
              SCAN,
              "port0",
              "unix")
          .byDefault(SCAN);
  private static final Axis<Integer> STRANGERS =
      Axis.count(
              "strangers", "ports of the range that other processes hold throughout", 0, MAX_PORTS)
          .byDefault(0);
  private static final Axis<Integer> IDLE =
      Axis.count("idle", "earlier holders that have gone idle, and keep their ports", 0, MAX_PORTS)
          .byDefault(0);
  private static final Axis<Integer> KILLED =
      Axis.count(
              "killed",
              "earlier holders that get SIGKILL, half a hold after the start",
              0,
              MAX_PORTS)
          .byDefault(0);

  private static final Metric TIMED_OUT =
      Metric.lower("exhausted_share", "share that timed out", Metric.SHARE);
  private static final Latency WAIT = new Latency("wait", "port wait");

  /** A Unix socket has a negative port. */
  private record PortHold(long port, long from, long until) {
    static PortHold of(Child holder, long until) {
      return new PortHold(holder.count("port"), holder.count("held_from"), until);
    }
  }

  @Override
  public Spec spec() {
    return Spec.named(
            "ports.scan",
            "Has processes search one small range of ports, and finds where they begin to time"
                + " out.")
        .caveat(
            "This is a model of compute-sanitizer's documented port search, on real loopback"
                + " sockets; the tool itself does not run. A process that gave up counts with the"
                + " time that it waited.")
        .axes(CONCURRENCY, PORTS, BASE, HOLD, RETRY, PATIENCE)
        .optional(STRATEGY, SCAN)
        .optional(STRANGERS, 0)
        .optional(IDLE, 0)
        .optional(KILLED, 0)
        .invalidWhen(
            params ->
                Optional.of(
                        "strangers, idle and killed holders together need more ports than the range"
                            + " has")
                    .filter(why -> earlier(params) > params.value(PORTS)))
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(CONCURRENCY) + earlier(params)))
        .metrics(TIMED_OUT)
        .latencies(WAIT)
        .expectsExhaustionAlong(CONCURRENCY)
        .deadlines(PortScan::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Launch scanner = scanner(trial.params());
    List<Child> scanners =
        Stream.generate(() -> trial.start(scanner)).limit(trial.value(CONCURRENCY)).toList();
    List<Child> staying = new ArrayList<>(settle(trial, strangers(trial)));
    staying.addAll(settle(trial, Collections.nCopies(trial.params().valueOr(IDLE, 0), scanner)));
    List<Child> doomed =
        settle(trial, Collections.nCopies(trial.params().valueOr(KILLED, 0), scanner));
    MeasurementWindow window = MeasurementWindow.open(trial.clock(), scanners, Duration.ZERO);

    List<PortHold> tenancies = new ArrayList<>();
    if (!doomed.isEmpty()) {
      trial.pauseUntil(window.startNs() + trial.value(HOLD).toNanos() / 2);
    }
    doomed.forEach(holder -> holder.signal(Signal.SIGKILL));
    doomed.forEach(holder -> tenancies.add(PortHold.of(holder, holder.signalledAt())));
    staying.forEach(holder -> tenancies.add(PortHold.of(holder, Long.MAX_VALUE)));
    int timedOut = 0;
    for (Child child : scanners) {
      trial.record(WAIT, Duration.ofNanos(child.awaitSuccess().count("wait")));
      if (child.count("port") == 0) {
        timedOut++;
      } else {
        tenancies.add(PortHold.of(child, child.count("held_until")));
      }
    }
    check(tenancies);

    trial.record(TIMED_OUT, (double) timedOut / scanners.size());
    if (timedOut > 0) {
      throw new TrialEnded(
          Outcome.EXHAUSTED, timedOut + " of " + scanners.size() + " processes found no free port");
    }
  }

  /**
   * Each scanner's input stays open while it may search, and awk does the work of {@link #check}.
   * There are no earlier holders.
   */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String scanner =
        "{ echo go 0 0; sleep %s; } | %s"
            .formatted(
                ShellTrial.seconds(params.value(PATIENCE)), ShellTrial.line(scanner(params)));
    String tenancy =
        "awk '{ v[$3] = $4 } /fault/ { print >\"/dev/stderr\" } END { if (v[\"port\"] > 0) print"
            + " v[\"port\"], v[\"held_from\"], v[\"held_until\"] }'";
    String check =
        "sort -k1,1n -k2,2n | awk '$1 == port && $2 < until { print \"two processes held port\","
            + " port; exit 1 } { port = $1; until = $3 }'";
    String scanners = ShellTrial.together(params.value(CONCURRENCY), scanner + " | " + tenancy);
    return Optional.of(
        ShellTrial.of("set -o pipefail; " + scanners + " | " + check, NativeFile.SCAN));
  }

  /** Starts processes that keep what they get, and returns those that got something. */
  private static List<Child> settle(Trial trial, List<Launch> launches) {
    List<Child> holders =
        launches.stream().map(launch -> trial.start(launch.option("stays", 1))).toList();
    MeasurementWindow.open(trial.clock(), holders, Duration.ZERO);
    return holders.stream().filter(holder -> holder.count("port") != 0).toList();
  }

  private static List<Launch> strangers(Trial trial) {
    return trial
        .random()
        .ints(0, trial.value(PORTS))
        .distinct()
        .limit(trial.params().valueOr(STRANGERS, 0))
        .mapToObj(
            offset ->
                onLoopback("stranger")
                    .option(BASE.name(), trial.value(BASE) + offset)
                    .option(PORTS.name(), 1))
        .toList();
  }

  private static int earlier(Params params) {
    return Stream.of(STRANGERS, IDLE, KILLED).mapToInt(axis -> params.valueOr(axis, 0)).sum();
  }

  private static Launch scanner(Params params) {
    return params
        .passedTo(onLoopback("scanner"), BASE, PORTS, HOLD, RETRY, PATIENCE)
        .option(STRATEGY.name(), params.valueOr(STRATEGY, SCAN));
  }

  private static Launch onLoopback(String role) {
    return Launch.withStatusLines(role, NativeFile.SCAN).option("address", privateLoopback());
  }

  private static void check(List<PortHold> tenancies) {
    if (tenancies.isEmpty()) {
      throw new TrialEnded(
          Outcome.ERROR,
          "other programs hold every port of the range; choose another with -p base=PORT");
    }
    tenancies.sort(Comparator.comparingLong(PortHold::port).thenComparingLong(PortHold::from));
    for (int i = 1; i < tenancies.size(); i++) {
      PortHold earlier = tenancies.get(i - 1);
      if (earlier.port() > 0
          && tenancies.get(i).port() == earlier.port()
          && tenancies.get(i).from() < earlier.until()) {
        throw new TrialEnded(
            Outcome.WRONG, "two processes held port " + earlier.port() + " at once");
      }
    }
  }

  /**
   * All of 127/8 is loopback. On an address made from this pid, the scan takes no port from a real
   * job on 127.0.0.1, nor from another run.
   */
  private static String privateLoopback() {
    long pid = ProcessHandle.current().pid();
    return "127." + (64 + (pid >> 16 & 63)) + "." + (pid >> 8 & 255) + "." + (pid & 255);
  }

  private static Deadlines deadlines(Params params) {
    Duration longest =
        params
            .value(PATIENCE)
            .plus(params.value(HOLD))
            .plusMillis(5L * (params.value(CONCURRENCY) + earlier(params)));
    return Deadlines.allowing(longest, longest);
  }
}
