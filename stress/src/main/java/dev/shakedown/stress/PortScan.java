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

/**
 * Has unrelated processes compete for a few ports, as compute-sanitizer does. That tool scans from
 * a base port through {@code --max-connections} ports and waits when all are taken, so tests time
 * out on a host that runs many CI jobs.
 */
@AutoService(Scenario.class)
public final class PortScan implements Scenario {
  private static final int MAX_PORTS = 4096;
  private static final String SCAN = "scan";

  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "how many processes search for a port at once", 1, 4096)
          .byDefault(5, 10, 20, 40, 80);
  private static final Axis<Integer> PORTS =
      Axis.count("ports", "how many ports the range has", 1, MAX_PORTS).byDefault(10);
  private static final Axis<Integer> BASE =
      Axis.count("base", "the first port of the range", 1024, 65_536 - MAX_PORTS).byDefault(49_152);
  private static final Axis<Duration> HOLD =
      Axis.duration("hold", "how long a process keeps its port", "1ms", "1h").byDefault("150ms");
  private static final Axis<Duration> RETRY =
      Axis.duration("retry", "how long a process waits before it searches again", "1ms", "1h")
          .byDefault("100ms");
  private static final Axis<Duration> PATIENCE =
      Axis.duration("patience", "how long a process tries before it times out", "1ms", "1h")
          .byDefault("500ms");
  private static final Axis<String> STRATEGY =
      Axis.choice(
              "strategy",
              "scan searches the range; for comparison, port0 lets the kernel choose a port, and"
                  + " unix uses a Unix socket",
              SCAN,
              "port0",
              "unix")
          .byDefault(SCAN);
  private static final Axis<Integer> STRANGERS =
      Axis.count(
              "strangers",
              "how many random ports of the range unrelated processes hold throughout",
              0,
              MAX_PORTS)
          .byDefault(0);
  private static final Axis<Integer> IDLE =
      Axis.count(
              "idle",
              "how many processes take a port beforehand, and never release it",
              0,
              MAX_PORTS)
          .byDefault(0);
  private static final Axis<Integer> KILLED =
      Axis.count(
              "killed",
              "how many processes take a port beforehand, and get SIGKILL after half the hold time",
              0,
              MAX_PORTS)
          .byDefault(0);

  private static final Metric TIMED_OUT =
      Metric.lower("exhausted_share", "share that timed out", Metric.SHARE);
  private static final Latency WAIT = new Latency("wait", "port wait");

  /** A process reports this port if it found none. A Unix socket has a negative port. */
  private static final int NO_PORT = 0;

  /** The time for which one process held a port. */
  private record PortHold(long port, long fromNs, long untilNs) {
    static PortHold of(Child holder, long untilNs) {
      return new PortHold(holder.count("port"), holder.count("held_from"), untilNs);
    }
  }

  @Override
  public Spec spec() {
    return Spec.named(
            "ports.scan",
            "Has many processes search one small range of ports, as compute-sanitizer does, and"
                + " finds how many it takes for some to time out.")
        .caveat(
            "This is a model of compute-sanitizer's documented port search, on real loopback"
                + " sockets; the tool itself does not run. The port wait includes the processes"
                + " that timed out.")
        .axes(CONCURRENCY, PORTS, BASE, HOLD, RETRY, PATIENCE)
        .optional(STRATEGY, SCAN)
        .optional(STRANGERS, 0)
        .optional(IDLE, 0)
        .optional(KILLED, 0)
        .invalidWhen(
            params -> earlierHolders(params) > params.value(PORTS),
            "strangers, idle and killed together need more ports than the range has; raise ports")
        .needs(params -> ResourceLimits.lackOfRoomFor(processCount(params)))
        .metrics(TIMED_OUT)
        .latencies(WAIT)
        .expectsExhaustionAlong(CONCURRENCY)
        .deadlines(PortScan::deadlines);
  }

  @Override
  public void run(Trial trial) {
    // The scanners wait until their window opens, so the other processes get their ports first.
    List<Child> scanners = trial.startCopies(trial.value(CONCURRENCY), scanner(trial.params()));
    List<Child> permanent = new ArrayList<>(startHolders(trial, strangers(trial)));
    permanent.addAll(startHolders(trial, scanners(trial, IDLE)));
    List<Child> victims = startHolders(trial, scanners(trial, KILLED));
    MeasurementWindow window = MeasurementWindow.open(trial.clock(), scanners, Duration.ZERO);

    if (!victims.isEmpty()) {
      trial.pauseUntil(window.startNs() + trial.value(HOLD).toNanos() / 2);
      victims.forEach(victim -> victim.signal(Signal.SIGKILL));
    }

    List<PortHold> holds = new ArrayList<>();
    victims.forEach(victim -> holds.add(PortHold.of(victim, victim.signalledAt())));
    permanent.forEach(holder -> holds.add(PortHold.of(holder, Long.MAX_VALUE)));
    int timedOut = 0;
    for (Child scanner : scanners) {
      trial.record(WAIT, Duration.ofNanos(scanner.awaitSuccess().count("wait")));
      if (scanner.count("port") == NO_PORT) {
        timedOut++;
      } else {
        holds.add(PortHold.of(scanner, scanner.count("held_until")));
      }
    }
    checkHolds(holds);

    trial.record(TIMED_OUT, (double) timedOut / scanners.size());
    if (timedOut > 0) {
      throw new TrialEnded(
          Outcome.EXHAUSTED, timedOut + " of " + scanners.size() + " processes found no free port");
    }
  }

  /**
   * The script starts only the scanners, and keeps the input of each open for as long as it may
   * search. Its awk does the work of {@link #checkHolds}.
   */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String scanner =
        "{ echo go 0 0; sleep %s; } | %s"
            .formatted(
                ShellTrial.seconds(params.value(PATIENCE)), ShellTrial.line(scanner(params)));
    String printHold =
        "awk '{ v[$3] = $4 } /fault/ { print >\"/dev/stderr\" } END { if (v[\"port\"] > 0) print"
            + " v[\"port\"], v[\"held_from\"], v[\"held_until\"] }'";
    String checkHolds =
        "sort -k1,1n -k2,2n | awk '$1 == port && $2 < until { print \"two processes held port\","
            + " port; exit 1 } { port = $1; until = $3 }'";
    String scanners = ShellTrial.inParallel(params.value(CONCURRENCY), scanner + " | " + printHold);
    return Optional.of(
        ShellTrial.of("set -o pipefail; " + scanners + " | " + checkHolds, NativeFile.SCAN));
  }

  /** Starts processes that never release their ports, and returns those that got one. */
  private static List<Child> startHolders(Trial trial, List<Launch> launches) {
    List<Child> holders =
        launches.stream().map(launch -> trial.start(launch.option("stays", 1))).toList();
    MeasurementWindow.open(trial.clock(), holders, Duration.ZERO);
    return holders.stream().filter(holder -> holder.count("port") != NO_PORT).toList();
  }

  /** Returns processes that each take a different random port of the range. */
  private static List<Launch> strangers(Trial trial) {
    int count = trial.params().valueOr(STRANGERS, 0);
    int[] offsets = trial.random().ints(0, trial.value(PORTS)).distinct().limit(count).toArray();
    List<Launch> launches = new ArrayList<>();
    for (int offset : offsets) {
      int port = trial.value(BASE) + offset;
      launches.add(onLoopback("stranger").option(BASE.name(), port).option(PORTS.name(), 1));
    }
    return launches;
  }

  private static List<Launch> scanners(Trial trial, Axis<Integer> count) {
    return Collections.nCopies(trial.params().valueOr(count, 0), scanner(trial.params()));
  }

  private static Launch scanner(Params params) {
    return params
        .passedTo(onLoopback("scanner"), BASE, PORTS, HOLD, RETRY, PATIENCE)
        .option(STRATEGY.name(), params.valueOr(STRATEGY, SCAN));
  }

  /**
   * All of 127.0.0.0/8 is loopback. On an address made from this process's id, the scan takes no
   * port from a real job on 127.0.0.1, or from another run.
   */
  private static Launch onLoopback(String role) {
    long pid = ProcessHandle.current().pid();
    String address = "127." + (64 + (pid >> 16 & 63)) + "." + (pid >> 8 & 255) + "." + (pid & 255);
    return Launch.withStatusLines(role, NativeFile.SCAN).option("address", address);
  }

  /** Ends the trial if no process got a port, or if two held the same port at the same time. */
  private static void checkHolds(List<PortHold> holds) {
    if (holds.isEmpty()) {
      throw new TrialEnded(
          Outcome.ERROR,
          "other programs hold every port of the range; choose another with -p base=PORT");
    }
    holds.sort(Comparator.comparingLong(PortHold::port).thenComparingLong(PortHold::fromNs));
    for (int i = 1; i < holds.size(); i++) {
      PortHold earlier = holds.get(i - 1);
      PortHold later = holds.get(i);
      boolean samePort = earlier.port() > 0 && later.port() == earlier.port();
      if (samePort && later.fromNs() < earlier.untilNs()) {
        throw new TrialEnded(
            Outcome.WRONG, "two processes held port " + earlier.port() + " at once");
      }
    }
  }

  private static int earlierHolders(Params params) {
    return params.valueOr(STRANGERS, 0) + params.valueOr(IDLE, 0) + params.valueOr(KILLED, 0);
  }

  private static int processCount(Params params) {
    return params.value(CONCURRENCY) + earlierHolders(params);
  }

  private static Deadlines deadlines(Params params) {
    Duration startUp = Duration.ofMillis(5L * processCount(params));
    Duration longest = startUp.plus(params.value(PATIENCE)).plus(params.value(HOLD));
    return Deadlines.allowing(longest, longest);
  }
}
