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
 * Holds a network, and counts its ports from a child of its own, which no evidence or usage of a
 * trial includes. If the counting fails, there are no samples. One thread uses it.
 */
public final class PortCounter implements AutoCloseable {
  private static final Deadlines DEADLINES = new Deadlines(Duration.ofSeconds(30), Deadlines.NEVER);

  /** A narrow range fills and empties within a job's start. */
  private static final Duration PRIVATE_INTERVAL = Duration.ofMillis(20);

  private static final Duration HOST_INTERVAL = Duration.ofMillis(100);

  /** A hunt's failures may come at any age, and each needs samples of its own time. */
  private static final Duration MAX_GAP_IN_A_HUNT = Duration.ofSeconds(1);

  /**
   * A look that takes longer is not repeated at once, or a thousand failures would wait their turn.
   */
  private static final Duration DEAR = Duration.ofMillis(50);

  private static final int MAX_REMEMBERED = 2000;

  private final Network network;
  private final TrialProcesses processes;
  private final Launch launch;
  private final Deque<PortSample> recent = new ArrayDeque<>();
  private final List<PortSample> unrecorded = new ArrayList<>();
  private final StringBuilder holders = new StringBuilder();
  private @Nullable Child counter;
  private long looks;
  private long restsUntil;

  /** When the ports are counted, besides after a failure. */
  public enum Span {
    NEVER,
    /** A trial of a few milliseconds gets no sample, which would cost more than it does. */
    IF_IT_LASTS,
    FOR_A_TRIAL,
    FOR_A_HUNT
  }

  public PortCounter(Network network, Span span, Supervisor supervisor) throws IOException {
    this.network = network;
    this.restsUntil = supervisor.clock().nanoTime();
    this.processes = new TrialProcesses(supervisor, DEADLINES, () -> false);
    Launch counting =
        network
            .counterProgram()
            .option("warden", supervisor.pid())
            .option("ends", span == Span.FOR_A_TRIAL || span == Span.FOR_A_HUNT ? 1 : 0)
            .option(
                "every",
                span == Span.NEVER
                    ? 0
                    : (network.isPrivate() ? PRIVATE_INTERVAL : HOST_INTERVAL).toNanos());
    this.launch =
        span == Span.FOR_A_HUNT ? counting.option("gap", MAX_GAP_IN_A_HUNT.toNanos()) : counting;
    if (span != Span.NEVER) {
      attempt(this::counter);
    }
  }

  /** The same launch, in this network. Throws {@link TrialEnded} if there is none to be had. */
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
    long began = clock().nanoTime();
    if (began - restsUntil < 0) {
      return;
    }
    collect();
    holders.setLength(0);
    attempt(
        () -> {
          counter().writeLine("look " + ++looks);
          counter().awaitValue("looked", Long.toString(looks));
        });
    collect();
    long cost = clock().nanoTime() - began;
    restsUntil = began + (cost > DEAR.toNanos() ? 4 * cost : 0);
  }

  /** What has been seen since this {@link Clock#nanoTime}, up to the last look. */
  public PortEvidence evidenceSince(long time) {
    collect();
    return new PortEvidence(
        recent.stream()
            .filter(sample -> sample.atNs() - time >= 0)
            .map(sample -> sample.since(time))
            .toList(),
        holders.toString());
  }

  /** The samples that have come since the last call. */
  public List<PortSample> takeSamples() {
    collect();
    List<PortSample> taken = List.copyOf(unrecorded);
    unrecorded.clear();
    return taken;
  }

  /** A last sample is taken, and the network ends with its last process. */
  @Override
  public void close() {
    processes.close();
  }

  private Child counter() {
    if (counter == null) {
      counter = processes.start(launch);
      counter.awaitValue("looked");
    }
    return counter;
  }

  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (TrialEnded e) {
      processes.fail(e.fault());
    }
  }

  /** Takes the samples that have come. It never waits. */
  void collect() {
    processes.advance();
    for (String line : counter == null ? List.<String>of() : counter.takeSamples()) {
      String content = line.substring(line.indexOf(' ') + 1);
      if (content.startsWith("text=")) {
        holders.append(content, "text=".length(), content.length()).append('\n');
      } else {
        recent.addLast(parse(content));
        unrecorded.add(recent.getLast());
      }
      if (recent.size() > MAX_REMEMBERED) {
        recent.removeFirst();
      }
    }
  }

  /** The line is {@code taken=TIME}, the readings, and {@code holder=NAME}. */
  private static PortSample parse(String line) {
    String[] halves = line.split(" holder=", 2);
    Map<String, Long> numbers =
        Stream.of(halves[0].split(" "))
            .map(pair -> pair.split("=", 2))
            .collect(Collectors.toMap(pair -> pair[0], pair -> Long.parseLong(pair[1])));
    Map<PortField, Long> readings = new EnumMap<>(PortField.class);
    Stream.of(PortField.values())
        .forEach(reading -> readings.put(reading, requireNonNull(numbers.get(reading.toString()))));
    return new PortSample(requireNonNull(numbers.get("taken")), readings, halves[1]);
  }
}
