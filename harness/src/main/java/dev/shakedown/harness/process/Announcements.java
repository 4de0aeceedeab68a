package dev.shakedown.harness.process;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What one of Shakedown's programs has said about itself. {@link Announcer} is the other side. */
final class Announcements {
  private final Set<String> phases = new HashSet<>();
  private final Map<String, String> values = new HashMap<>();
  private final Map<String, Histogram> latencies = new HashMap<>();
  private @Nullable String phase;
  private boolean anything;
  private boolean idle;
  private boolean done;

  /**
   * Takes one line, and returns the fault that it reports, if any.
   *
   * @throws RuntimeException if the line is malformed
   */
  @Nullable Fault take(String line, String role) {
    String[] words = line.split(" ", 3);
    anything = true;
    idle = words[0].equals("idle");
    switch (words[0]) {
      case "beat", "idle" -> {}
      case "done" -> done = true;
      case "phase" -> {
        phase = words[1];
        phases.add(phase);
      }
      case "value" -> values.put(words[1], words[2]);
      case "latency" ->
          addBuckets(latencies.computeIfAbsent(words[1], name -> new Histogram(3)), words[2]);
      case "fault" -> {
        return Fault.of(
            Outcome.named(words[1]).filter(outcome -> outcome != Outcome.OK).orElseThrow(),
            role + ": " + words[2]);
      }
      default -> throw new IllegalArgumentException(line);
    }
    return null;
  }

  private static void addBuckets(Histogram histogram, String buckets) {
    for (String bucket : buckets.split(" ", -1)) {
      int colon = bucket.indexOf(':');
      histogram.recordValueWithCount(
          Long.parseLong(bucket, 0, colon, 10), Long.parseLong(bucket.substring(colon + 1)));
    }
  }

  @Nullable String phase() {
    return phase;
  }

  boolean reached(String name) {
    return phases.contains(name);
  }

  @Nullable String value(String name) {
    return values.get(name);
  }

  Histogram latency(String name) {
    Histogram histogram = latencies.get(name);
    return histogram == null ? new Histogram(3) : histogram;
  }

  boolean anything() {
    return anything;
  }

  boolean idle() {
    return idle;
  }

  void wake() {
    idle = false;
  }

  boolean done() {
    return done;
  }
}
