package dev.shakedown.results.finding;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.Point;
import java.util.List;

/** Whether a GPU's PCIe link reached the generation, or the width, that card and slot allow. */
final class PcieEvidence {
  /** A link takes a moment to wake, so fewer samples than this cannot show that it is slow. */
  private static final int MIN_SAMPLES = 3;

  /** The two ways in which a link can fall short. */
  enum Measure {
    GENERATION(
        FindingKind.SLOW_LINK,
        GpuField.PCIE_GENERATION,
        GpuField.PCIE_MAX_GENERATION,
        "pcie_slot_max_generation",
        "generation "),
    WIDTH(
        FindingKind.NARROW_LINK,
        GpuField.PCIE_WIDTH,
        GpuField.PCIE_MAX_WIDTH,
        "pcie_slot_max_width",
        "x");

    private final FindingKind kind;
    private final GpuField current;
    private final GpuField ofCard;
    private final String slotFact;
    private final String prefix;

    Measure(FindingKind kind, GpuField current, GpuField ofCard, String slotFact, String prefix) {
      this.kind = kind;
      this.current = current;
      this.ofCard = ofCard;
      this.slotFact = slotFact;
      this.prefix = prefix;
    }
  }

  private final Measure measure;
  private final RecordedGpu gpu;
  private long cardMost;

  /** The best in any sample. */
  private long best;

  /** The lowest that the link stayed at through a whole trial that loaded it. */
  private long worstTrial = Long.MAX_VALUE;

  private boolean copied;
  private long samplesInUse;
  private long samplesWhileCopying;

  PcieEvidence(Measure measure, RecordedGpu gpu) {
    this.measure = measure;
    this.gpu = gpu;
  }

  /** A link that carries little may slow down to save power, even while its GPU computes. */
  static boolean loadsTheLink(Point point) {
    String route = point.params().getOrDefault("route", "");
    return point.scenario().equals("gpu.copy")
        && (route.startsWith("h2d") || route.startsWith("d2h"));
  }

  void addTrial(Point point, List<GpuSample> samples) {
    long trialBest = GpuSample.values(samples, measure.current).max().orElse(0);
    long inUse = samples.stream().filter(this::isOfAGpuInUse).count();
    cardMost = Math.max(cardMost, GpuSample.values(samples, measure.ofCard).max().orElse(0));
    best = Math.max(best, trialBest);
    samplesInUse += inUse;
    if (loadsTheLink(point)) {
      copied = true;
      samplesWhileCopying += inUse;
      if (inUse >= MIN_SAMPLES) {
        worstTrial = Math.min(worstTrial, trialBest);
      }
    }
  }

  void report(Findings.Builder findings) {
    long allowed = allowed();
    long reached = Math.min(worstTrial, best);
    boolean seenEnough = samplesInUse >= MIN_SAMPLES;
    String what = "the PCIe link of " + gpu + " under load";
    if (best == 0 || cardMost == 0) {
      findings.add(NotChecked.optional(what, "NVML gave no reading of it"));
    } else if (reached < allowed && seenEnough && samplesWhileCopying > 0) {
      findings.add(failure(reached, allowed));
    } else if (reached < allowed && copied && samplesInUse > 1) {
      String why =
          "it never rose above "
              + show(best)
              + ", of "
              + show(allowed)
              + ". The copies were too short to tell whether that lasts; give a window of 1s or"
              + " more";
      findings.add(NotChecked.undecided(measure.kind, what, why));
    } else if (reached < allowed) {
      findings.add(
          NotChecked.optional(
              what, "that takes gpu.copy to or from the host, with a window of 1s or more"));
      if (seenEnough) {
        findings.add(
            gpu.warning(
                measure.kind,
                "kept its PCIe link at "
                    + show(best)
                    + ", not "
                    + show(allowed)
                    + ", though no trial loaded the link for long."));
      }
    } else if (allowed < cardMost) {
      findings.add(
          gpu.warning(
                  measure.kind,
                  "is in a slot that allows "
                      + show(allowed)
                      + ", though the card can do "
                      + show(cardMost)
                      + ".")
              .withNextStep("Check that the node was meant to be built this way."));
    }
  }

  /** Many cloud hosts give a healthy card a smaller slot, and do not show that slot to a guest. */
  private Finding failure(long reached, long allowed) {
    String text =
        "kept its PCIe link at " + show(reached) + " while it copied to or from the host; ";
    if (gpu.number(measure.slotFact).orElse(0) >= best) {
      return gpu.failure(measure.kind, text + "card and slot allow " + show(allowed) + ".");
    }
    return gpu.failure(
        measure.kind,
        text
            + "the card can do "
            + show(allowed)
            + ". Its slot could not be read; if the host is built this way, as some cloud machines"
            + " are, give --allow "
            + measure.kind
            + ".");
  }

  /** A virtual machine makes its slots up, so one that the link has outdone is not believed. */
  private long allowed() {
    long slot = gpu.number(measure.slotFact).orElse(cardMost);
    return slot < best ? cardMost : Math.min(slot, cardMost);
  }

  /** A GPU that only copies may call itself idle, so a context on it counts as use too. */
  private boolean isOfAGpuInUse(GpuSample sample) {
    return sample.get(measure.current).isPresent()
        && (sample.underLoad() || sample.get(GpuField.PROCESSES).orElse(0) > 0);
  }

  private String show(long value) {
    return measure.prefix + value;
  }
}
