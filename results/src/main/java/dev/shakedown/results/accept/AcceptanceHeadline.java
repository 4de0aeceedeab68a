package dev.shakedown.results.accept;

import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** Writes the sentences that stand beside a fleet's verdict. */
final class AcceptanceHeadline {
  private static final int MAX_NODES_NAMED = 8;

  private AcceptanceHeadline() {}

  static String of(Acceptance fleet) {
    Map<Verdict, List<String>> namesByVerdict = new EnumMap<>(Verdict.class);
    for (Acceptance.NodeVerdict node : fleet.nodes()) {
      namesByVerdict.computeIfAbsent(node.verdict(), key -> new ArrayList<>()).add(node.node());
    }
    StringJoiner text = new StringJoiner(" ");
    text.add(describeNodes(namesByVerdict, fleet.nodes().size()));
    Verdict worstNode = namesByVerdict.keySet().stream().reduce(Verdict.PASS, Verdict::worst);
    if (fleet.verdict() != worstNode) {
      text.add("The fleet as a whole " + verb(fleet.verdict(), 1) + ", for the reasons below.");
    }
    // The hostlist comes last and has no full stop, so that it is easy to copy.
    if (!fleet.retest().isEmpty()) {
      text.add("Retest: " + fleet.retest());
    }
    return text.toString();
  }

  private static String describeNodes(Map<Verdict, List<String>> namesByVerdict, int total) {
    List<String> counts = new ArrayList<>();
    for (Map.Entry<Verdict, List<String>> group : namesByVerdict.entrySet()) {
      List<String> names = group.getValue();
      String verb = verb(group.getKey(), names.size());
      if (names.size() == total) {
        return (total == 1 ? "Node " + names.get(0) : "All " + total + " nodes") + " " + verb + ".";
      }
      String which =
          group.getKey() == Verdict.FAIL
              ? " (" + Formats.firstFew(names, MAX_NODES_NAMED, ", ") + ")"
              : "";
      counts.add(names.size() + " " + verb + which);
    }
    if (counts.isEmpty()) {
      return "There is no node to judge.";
    }
    String last = counts.remove(counts.size() - 1);
    return "Of %s nodes, %s and %s.".formatted(total, String.join(", ", counts), last);
  }

  private static String verb(Verdict verdict, int count) {
    return switch (verdict) {
      case PASS -> "passed";
      case FAIL -> "failed";
      case INCONCLUSIVE -> count == 1 ? "is inconclusive" : "are inconclusive";
    };
  }
}
