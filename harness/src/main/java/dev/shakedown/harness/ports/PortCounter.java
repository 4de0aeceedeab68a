package dev.shakedown.harness.ports;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Holds a network open, and counts its ports. It does so in a child of its own, which is in no
 * trial's evidence or resource usage. If the counting fails, there are no samples. Only one thread
 * may use it.
 */
public final class PortCounter implements AutoCloseable {
  private static final Deadlines DEADLINES = new Deadlines(Duration.ofSeconds(30), Deadlines.NEVER);

  /** A private network's narrow range can fill and empty while one job starts. */
  private static final Duration PRIVATE_INTERVAL = Duration.ofMillis(20);

  private static final Duration HOST_INTERVAL = Duration.ofMillis(100);

  /** A hunt can fail at any time, and each failure needs recent samples. */
  private static final Duration MAX_GAP_IN_A_HUNT = Duration.ofSeconds(1);

  /**
   * A count that takes longer is followed by a pause, or a thousand failures would each wait for
   * one.
   */
  private static final Duration SLOW_COUNT = Duration.ofMillis(50);

  private static final int MAX_RECENT_SAMPLES = 2000;

  private final Network network;
  private final TrialProcesses processes;
  private final Launch launch;
  private final Deque<PortSample> recent = new ArrayDeque<>();
  private final List<PortSample> unrecorded = new ArrayList<>();
  private final StringBuilder holders = new StringBuilder();
  private @Nullable Child counter;
  private long requests;
  private long pausedUntilNs;

  /** When the ports are counted, besides after a failure. */
  public enum Sampling {
    NEVER,
    /**
     * A trial of a few milliseconds gets no sample, since a sample would take longer than the
     * trial.
     */
    UNLESS_BRIEF,
    WHOLE_TRIAL,
    WHOLE_HUNT
  }

  public PortCounter(Network network, Sampling sampling, Supervisor supervisor) throws IOException {
    this.network = network;
    this.pausedUntilNs = supervisor.clock().nanoTime();
    this.processes = new TrialProcesses(supervisor, DEADLINES, () -> false);
    this.launch = counterLaunch(network, sampling, supervisor.pid());
    if (sampling != Sampling.NEVER) {
      ignoringFailure(this::counter);
    }
  }

  /**
   * Returns the launch moved into this network. Throws {@link TrialEnded} if the network is lost.
   */
  public Launch configure(Launch other) {
    try {
      return network.isPrivate() ? other.inNetworkOf(counter().pid()) : other;
    } catch (TrialEnded e) {
      Fault lost = Fault.of(Outcome.ERROR, "the private network is lost");
      throw new TrialEnded(lost.withEarlier(e.fault()).withSignal(e.fault().signal()));
    }
  }

  Clock clock() {
    return processes.clock();
  }

  /** Counts now, and finds who holds the ports. */
  public void countNow() {
    long beganNs = clock().nanoTime();
    if (beganNs - pausedUntilNs < 0) {
      return;
    }
    collect();
    holders.setLength(0);
    ignoringFailure(
        () -> {
          requests++;
          counter().writeLine("look " + requests);
          counter().awaitValue("looked", Long.toString(requests));
        });
    collect();
    long costNs = clock().nanoTime() - beganNs;
    pausedUntilNs = beganNs + (costNs > SLOW_COUNT.toNanos() ? 4 * costNs : 0);
  }

  /** Returns the samples since this {@link Clock#nanoTime}, and the holders at the last count. */
  public PortEvidence evidenceSince(long sinceNs) {
    collect();
    return new PortEvidence(
        recent.stream()
            .filter(sample -> sample.atNs() - sinceNs >= 0)
            .map(sample -> sample.since(sinceNs))
            .toList(),
        holders.toString());
  }

  /** Returns the samples that have come since the last call. */
  public List<PortSample> takeSamples() {
    collect();
    List<PortSample> taken = List.copyOf(unrecorded);
    unrecorded.clear();
    return taken;
  }

  /** Takes a last sample. The network ends with its last process. */
  @Override
  public void close() {
    processes.close();
  }

  private static Launch counterLaunch(Network network, Sampling sampling, long wardenPid) {
    Duration interval = network.isPrivate() ? PRIVATE_INTERVAL : HOST_INTERVAL;
    boolean samplesBothEnds = sampling == Sampling.WHOLE_TRIAL || sampling == Sampling.WHOLE_HUNT;
    Launch launch =
        network
            .counterProgram()
            .option("warden", wardenPid)
            .option("ends", samplesBothEnds ? 1 : 0)
            .option("every", sampling == Sampling.NEVER ? 0 : interval.toNanos());
    return sampling == Sampling.WHOLE_HUNT
        ? launch.option("gap", MAX_GAP_IN_A_HUNT.toNanos())
        : launch;
  }

  /** Returns the child that counts, and starts it the first time. */
  private Child counter() {
    if (counter == null) {
      counter = processes.start(launch);
      counter.awaitValue("looked");
    }
    return counter;
  }

  private void ignoringFailure(Runnable step) {
    try {
      step.run();
    } catch (TrialEnded e) {
      processes.fail(e.fault());
    }
  }

  /** Takes the samples that have come. It never waits. */
  void collect() {
    processes.advance();
    if (counter == null) {
      return;
    }
    for (String line : counter.takeSamples()) {
      String content = line.substring(line.indexOf(' ') + 1);
      if (content.startsWith("text=")) {
        holders.append(content, "text=".length(), content.length()).append('\n');
      } else {
        recent.addLast(parse(content));
        unrecorded.add(recent.getLast());
      }
      if (recent.size() > MAX_RECENT_SAMPLES) {
        recent.removeFirst();
      }
    }
  }

  /** Reads a line that has {@code taken=TIME}, the counts, and {@code holder=NAME}. */
  private static PortSample parse(String line) {
    String[] halves = line.split(" holder=", 2);
    Map<String, Long> numbers =
        Stream.of(halves[0].split(" "))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> Long.parseLong(pair[1])));
    Map<PortField, Long> readings = new EnumMap<>(PortField.class);
    for (PortField field : PortField.values()) {
      readings.put(field, requireNonNull(numbers.get(field.toString())));
    }
    return new PortSample(requireNonNull(numbers.get("taken")), readings, halves[1]);
  }
}
