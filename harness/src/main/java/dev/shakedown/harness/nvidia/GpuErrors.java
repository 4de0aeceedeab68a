package dev.shakedown.harness.nvidia;

import static java.util.stream.Collectors.joining;

import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.results.finding.Xid;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;

/** Turns the errors in a GPU's telemetry into faults. */
public final class GpuErrors {
  /**
   * A monitor waits this long before it stops a trial for a GPU's error. A program that meets the
   * same error reports it within this time, and its own report says more.
   */
  public static final Duration GRACE = Duration.ofMillis(250);

  private GpuErrors() {}

  /** Returns the fault for these Xids, of which there must be at least one. */
  public static Fault ofXids(String gpu, List<Long> xids) {
    String error = xids.stream().map(String::valueOf).collect(joining(", ", "Xid ", ""));
    return fault(Cause.XID, error, gpu).withCode(xids.get(0).intValue());
  }

  public static Fault ofUncorrectedEcc(String gpu) {
    return fault(Cause.ECC_ERROR, "an uncorrected ECC error", gpu);
  }

  /** Returns the fault for one of NVML's codes that say that a GPU is lost or unusable. */
  public static Fault ofNvmlError(String gpu, long code) {
    return Fault.of(Outcome.FAILED, Cause.GPU_UNUSABLE, "NVML error " + code)
        .withRole("GPU " + gpu)
        .withCode((int) code);
  }

  /** Returns the fault that one GPU's samples show, counting only the Xids that pass the test. */
  static Optional<Fault> in(String gpu, List<GpuSample> samples, LongPredicate counts) {
    List<Long> xids =
        GpuSample.values(samples, GpuField.XID).filter(counts).distinct().boxed().toList();
    if (!xids.isEmpty()) {
      return Optional.of(ofXids(gpu, xids));
    }
    if (GpuSample.rise(samples, GpuField.ECC_UNCORRECTED) > 0) {
      return Optional.of(ofUncorrectedEcc(gpu));
    }
    return Optional.empty();
  }

  /** Returns an entry for each Xid in samples that are timed by {@link Clock#nanoTime}. */
  public static List<TimelineEntry> timeline(List<GpuSample> samples) {
    List<TimelineEntry> entries = new ArrayList<>();
    for (GpuSample sample : samples) {
      OptionalLong xid = sample.get(GpuField.XID);
      if (xid.isPresent()) {
        boolean alarming = !Xid.followsAKill(xid.getAsLong());
        entries.add(
            new TimelineEntry(
                sample.atNs(), "GPU " + sample.gpu(), "Xid " + xid.getAsLong(), alarming));
      }
    }
    return entries;
  }

  private static Fault fault(Cause cause, String error, String gpu) {
    return new Fault(Outcome.FAILED, error, error + " on GPU " + gpu).withCause(cause);
  }
}
