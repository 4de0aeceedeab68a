package dev.shakedown.results.finding;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The two properties in which a GPU's PCIe link can fall short. */
public enum PcieProperty {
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

  /** A link takes a moment to wake, so fewer samples than this cannot show that it is slow. */
  static final int MIN_SAMPLES = 3;

  final FindingKind kind;
  final GpuField current;
  final String slotFact;
  private final GpuField cardMax;
  private final String prefix;

  PcieProperty(
      FindingKind kind, GpuField current, GpuField cardMax, String slotFact, String prefix) {
    this.kind = kind;
    this.current = current;
    this.cardMax = cardMax;
    this.slotFact = slotFact;
    this.prefix = prefix;
  }

  /**
   * Returns text such as {@code x8, not x16} if the link stayed below what card and slot allow
   * through these samples, and enough of them were under load.
   */
  public Optional<String> describeIfBelowAllowed(RecordedGpu gpu, List<GpuSample> samples) {
    OptionalLong best = GpuSample.values(samples, current).max();
    long possible = allowed(gpu, cardMaxIn(samples), best.orElse(0));
    long underLoad = samples.stream().filter(GpuSample::underLoad).count();
    if (best.isEmpty() || best.getAsLong() >= possible || underLoad < MIN_SAMPLES) {
      return Optional.empty();
    }
    return Optional.of(format(best.getAsLong()) + ", not " + format(possible));
  }

  /**
   * Returns what card and slot allow. A virtual machine invents its slots, so a slot's limit is
   * ignored if the link's best reading exceeded it.
   */
  long allowed(RecordedGpu gpu, long cardMax, long best) {
    long slot = gpu.number(slotFact).orElse(cardMax);
    return slot < best ? cardMax : Math.min(slot, cardMax);
  }

  /** Returns the most that the card can do, or 0 if no sample says. */
  long cardMaxIn(List<GpuSample> samples) {
    return GpuSample.values(samples, cardMax).max().orElse(0);
  }

  String format(long value) {
    return prefix + value;
  }
}
