package dev.shakedown.results.accept;

import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Checks that nodes with the same CPU and GPU models also match in their GPU count, PCIe links,
 * driver, firmware and clocks.
 */
final class InventoryCheck {
  /** Having less of these than most nodes is a hardware fault. */
  private static final List<String> CAPACITIES =
      List.of(
          HostFacts.GPU_COUNT,
          HostFacts.LOADED_WIDTH,
          "gpu.pcie_max_width",
          "gpu.pcie_max_generation");

  /** A difference in these is no fault, but it makes a comparison of speed unfair. */
  private static final List<String> SETTINGS =
      List.of(
          HostFacts.DRIVER_VERSION,
          "gpu.vbios",
          "gpu.power_limit_mw",
          "gpu.sm_max_mhz",
          "gpu.memory_max_mhz");

  private static final int MAX_VALUES_NAMED = 4;

  private final String item;
  private final boolean isCapacity;
  private final List<NodeAssessment> nodes;
  private final Map<String, Integer> nodeCountByValue = new TreeMap<>();

  private InventoryCheck(String item, boolean isCapacity, List<NodeAssessment> nodes) {
    this.item = item;
    this.isCapacity = isCapacity;
    this.nodes = nodes;
    nodes.forEach(node -> nodeCountByValue.merge(valueOn(node), 1, Integer::sum));
  }

  static void judge(List<NodeAssessment> identicalNodes) {
    CAPACITIES.forEach(item -> new InventoryCheck(item, true, identicalNodes).judgeItem());
    SETTINGS.forEach(item -> new InventoryCheck(item, false, identicalNodes).judgeItem());
  }

  private void judgeItem() {
    Map.Entry<String, Integer> commonest =
        Collections.max(nodeCountByValue.entrySet(), Map.Entry.comparingByValue());
    if (2 * commonest.getValue() > nodes.size()) {
      compareWithMajority(commonest.getKey());
    } else {
      judgeWithoutMajority();
    }
  }

  private void compareWithMajority(String usual) {
    for (NodeAssessment node : nodes) {
      String value = valueOn(node);
      if (isCapacity && lowestIn(value) < lowestIn(usual)) {
        node.add(Finding.failure(FindingKind.INVENTORY_DIFFERS, "", describe(value)));
      } else if (!value.equals(usual)) {
        markInconclusive(node);
      }
    }
  }

  /**
   * With no majority, there is no telling which nodes are right. Only those with the highest
   * capacity can pass.
   */
  private void judgeWithoutMajority() {
    double highest =
        nodeCountByValue.keySet().stream()
            .mapToDouble(InventoryCheck::lowestIn)
            .max()
            .orElseThrow();
    for (NodeAssessment node : nodes) {
      boolean hasHighestCapacity = isCapacity && lowestIn(valueOn(node)) >= highest;
      if (!hasHighestCapacity) {
        markInconclusive(node);
      }
    }
  }

  private void markInconclusive(NodeAssessment node) {
    node.markInconclusive(
        "the configuration", describe(valueOn(node)) + " Make the nodes match, and test again.");
  }

  private String describe(String value) {
    List<String> counts = new ArrayList<>();
    nodeCountByValue.forEach(
        (other, count) -> counts.add(other + " on " + Formats.count(count, "node")));
    return "%s is %s, but identical nodes should agree (it is %s)."
        .formatted(item, value, Formats.firstFew(counts, MAX_VALUES_NAMED, "; "));
  }

  private String valueOn(NodeAssessment node) {
    return node.facts.getOrDefault(item, "none");
  }

  /** Returns the lowest number in a value such as {@code 16, 8}, or NaN if it has no number. */
  private static double lowestIn(String value) {
    return HostFacts.valuesIn(value).stream()
        .filter(part -> part.matches("\\d{1,9}"))
        .mapToDouble(Double::parseDouble)
        .min()
        .orElse(Double.NaN);
  }
}
