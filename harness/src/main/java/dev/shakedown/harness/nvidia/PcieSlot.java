package dev.shakedown.harness.nvidia;

import dev.shakedown.harness.process.ProcFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Reads the limits of the PCIe port above a card. NVML's maximum width is often the card's own,
 * even in a narrower slot. A link is negotiated between its two ends, so ports further up do not
 * count.
 */
final class PcieSlot {
  /** These are the speeds in GT/s as the kernel writes them, from generation 1 on. */
  private static final List<String> SPEEDS = List.of("2.5", "5", "8", "16", "32", "64", "128");

  /** The kernel gives 0 or 255 for a width that it does not know. */
  private static final int MAX_WIDTH = 32;

  private PcieSlot() {}

  /** Returns the facts about a GPU's slot. The card is the GPU's folder in sysfs. */
  static Map<String, String> factsOf(Path card, Gpu gpu) {
    Path port;
    try {
      port = card.toRealPath().resolve("..");
    } catch (IOException gone) {
      return Map.of();
    }
    String lanes = ProcFiles.text(port + "/max_link_width").orElse("");
    String speed = ProcFiles.text(port + "/max_link_speed").orElse("");
    int width = lanes.matches("\\d{1,3}") ? Integer.parseInt(lanes) : 0;
    int generation = SPEEDS.indexOf(speed.replaceFirst("(\\.0)? GT/s.*", "")) + 1;
    // A virtual machine's port may claim less than the link already has, and is then ignored.
    if (width == 0 || width > MAX_WIDTH || width < gpu.number("pcie_width").orElse(0)) {
      return Map.of();
    }
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("pcie_slot_max_width", Integer.toString(width));
    if (generation >= gpu.number("pcie_generation").orElse(1) && generation > 0) {
      facts.put("pcie_slot_max_generation", Integer.toString(generation));
    }
    return facts;
  }
}
