package dev.shakedown.results.accept;

import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;

/** Writes the sentences that stand beside a fleet's verdict. */
final class AcceptanceHeadline {
  private static final int MAX_NODES_NAMED = 8;

  private AcceptanceHeadline() {}

  static String of(Acceptance fleet) {
    List<String> failed = nodesWith(Verdict.FAIL, fleet);
    List<String> inconclusive = nodesWith(Verdict.INCONCLUSIVE, fleet);
    List<String> passed = nodesWith(Verdict.PASS, fleet);
    List<String> counts = new ArrayList<>();
    if (!failed.isEmpty()) {
      counts.add(
          failed.size() + " failed (" + Formats.firstFew(failed, MAX_NODES_NAMED, ", ") + ")");
    }
    if (!inconclusive.isEmpty()) {
      counts.add(
          inconclusive.size() + (inconclusive.size() == 1 ? " is" : " are") + " inconclusive");
    }
    if (!passed.isEmpty()) {
      counts.add(passed.size() + " passed");
    }
    StringBuilder text =
        new StringBuilder(
            "Of " + Formats.count(fleet.nodes().size(), "node") + ", " + joinWithAnd(counts) + ".");
    Verdict worstNode =
        fleet.nodes().stream()
            .map(Acceptance.NodeVerdict::verdict)
            .reduce(Verdict.PASS, Verdict::and);
    if (fleet.verdict() != worstNode) {
      String outcome = fleet.verdict() == Verdict.FAIL ? "failed" : "is inconclusive";
      text.append(" The fleet as a whole ").append(outcome).append(", for the reasons below.");
    }
    // The hostlist comes last and has no full stop, so that it is easy to copy.
    if (!fleet.retest().isEmpty()) {
      text.append(" Retest: ").append(fleet.retest());
    }
    return text.toString();
  }

  private static List<String> nodesWith(Verdict verdict, Acceptance fleet) {
    return fleet.nodes().stream()
        .filter(node -> node.verdict() == verdict)
        .map(Acceptance.NodeVerdict::node)
        .toList();
  }

  private static String joinWithAnd(List<String> items) {
    int last = items.size() - 1;
    if (last < 1) {
      return String.join("", items);
    }
    return String.join(", ", items.subList(0, last)) + " and " + items.get(last);
  }
}
