package dev.shakedown.results.summary;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.model.ExhaustedResource;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.Formats;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** What the evidence of a point with failures says of their cause, and what to change. */
public record LikelyCause(Cause cause, String text) {
  /** So much of the cores' time that a process must wait for one. */
  private static final double BUSY = 0.8;

  /** Two servers may well sit side by side by chance. */
  private static final int MIN_BLOCK = 3;

  /** The likeliest, going by what was counted. */
  public enum Cause {
    TIME_WAIT,
    EPHEMERAL_PORTS,
    /** A port or a range that the program names itself. */
    FIXED_PORTS,
    DESCRIPTORS,
    CORES,
    UNKNOWN;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  static LikelyCause of(RunHeader header, PointResult result) {
    PortUse ports = result.ports();
    if (ports == null) {
      return new LikelyCause(Cause.UNKNOWN, "Ports were not counted, so the cause is open.");
    }
    if (lacked(result, ExhaustedResource.DESCRIPTORS)) {
      return new LikelyCause(
          Cause.DESCRIPTORS,
          "Descriptors ran out, not ports. Raise ulimit -n, or find what leaks them.");
    }
    boolean exhausted = result.count(Outcome.EXHAUSTED) > 0;
    PortSample fullest = ports.fullest();
    String usage = "at the peak, " + fullest.describe();
    if (exhausted && fullest.isCrowded()) {
      return onEphemeral(
          fullest,
          fullest.isFull()
              ? "Ports ran out: " + usage + ". "
              : "A port was refused, and "
                  + usage
                  + ". If a wider range fails as well, the program wants a fixed port. Otherwise:"
                  + " ");
    }
    long block = ports.peak(PortField.BLOCK);
    boolean blockIsFull =
        block >= MIN_BLOCK && !fullest.isCrowded() && block < jobsAtOnce(header, result);
    String row =
        "the " + block + " ports from " + ports.peak(PortField.BLOCK_START) + " were all listening";
    String remedy =
        " Give it a wider range, or let it bind port 0 or use Unix sockets; for compute-sanitizer,"
            + " raise --max-connections.";
    if (exhausted) {
      return new LikelyCause(
          Cause.FIXED_PORTS,
          "A port was refused, though every sample found room in the ephemeral range: "
              + usage
              + (blockIsFull ? ", and " + row : "")
              + ". Unless it took the whole range between two samples, the program wants a fixed"
              + " port or range, or an address that is not here."
              + remedy);
    }
    if (blockIsFull && timedOut(result)) {
      return new LikelyCause(
          Cause.FIXED_PORTS,
          "Ports may be the cause: "
              + row
              + ", fewer than the jobs, as when a tool waits for one of a fixed range."
              + remedy);
    }
    return withoutMarks(
        header,
        result,
        fullest.isCrowded()
            ? "No port was refused, but they ran low: " + usage + "."
            : "Nothing points to ports: " + usage + ".");
  }

  private static LikelyCause onEphemeral(PortSample fullest, String finding) {
    return fullest.holder().equals(PortSample.TIME_WAIT)
        ? new LikelyCause(
            Cause.TIME_WAIT,
            finding
                + "A closed connection keeps its port for up to 60 s, so open fewer of them a"
                + " minute: reuse them, or use shared memory or Unix sockets within a host. Or"
                + " widen net.ipv4.ip_local_port_range.")
        : new LikelyCause(
            Cause.EPHEMERAL_PORTS,
            finding
                + "Run fewer or smaller jobs at once, look for sockets that are never closed, or"
                + " widen net.ipv4.ip_local_port_range.");
  }

  private static LikelyCause withoutMarks(RunHeader header, PointResult result, String finding) {
    int cores = Integer.parseInt(header.host().getOrDefault("cpu.usable", "0"));
    // A scenario's trial holds all its jobs. A hunt's is one of them.
    long sideBySide = header.plan().hunt() == null ? 1 : jobsAtOnce(header, result);
    double busy =
        (double) result.cpuNs() / (double) Math.max(1, result.durationNs()) * (double) sideBySide;
    return cores > 0 && busy >= BUSY * cores && timedOut(result)
        ? new LikelyCause(
            Cause.CORES,
            finding
                + String.format(
                    Locale.ROOT,
                    " The jobs kept %.1f of %s busy. Run fewer at once, or allow them more time.",
                    Math.min(busy, cores),
                    Formats.count(cores, "core")))
        : new LikelyCause(
            Cause.UNKNOWN, finding + " The signatures and their evidence say where it failed.");
  }

  private static boolean timedOut(PointResult result) {
    return result.count(Outcome.HUNG) + result.count(Outcome.SLOW) > 0
        || result.signatures().stream().anyMatch(group -> group.fault().timedOut());
  }

  private static boolean lacked(PointResult result, ExhaustedResource resource) {
    return result.signatures().stream().anyMatch(group -> group.fault().resource() == resource);
  }

  /**
   * The jobs that really ran side by side. A hunt fills its lanes from all the points of that
   * concurrency.
   */
  static long jobsAtOnce(RunHeader header, PointResult result) {
    long alike =
        header.plan().points().stream()
            .filter(
                point ->
                    Objects.equals(
                        point.params().get(HuntSpec.CONCURRENCY),
                        result.params().get(HuntSpec.CONCURRENCY)))
            .count();
    return header.plan().hunt() == null
        ? concurrencyOf(result)
        : Math.min(concurrencyOf(result), alike * result.trials());
  }

  private static long concurrencyOf(PointResult result) {
    return Long.parseLong(result.params().getOrDefault(HuntSpec.CONCURRENCY, "1"));
  }

  /** Whether a point that is in no sweep still calls for advice. */
  static boolean appliesTo(PointResult result) {
    return Stream.of(ExhaustedResource.values()).anyMatch(resource -> lacked(result, resource))
        || (result.count(Outcome.EXHAUSTED) > 0
            && result.ports() != null
            && result.ports().fullest().isCrowded())
        || (result.scenario().equals(HuntSpec.SCENARIO)
            && concurrencyOf(result) > 1
            && timedOut(result));
  }
}
