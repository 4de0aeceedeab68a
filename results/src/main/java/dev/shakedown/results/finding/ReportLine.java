package dev.shakedown.results.finding;

import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One line at the head of a report, in a terminal, in Markdown or on a page.
 *
 * @param heading the nodes and the point that it is about; it may be empty
 * @param evidence folders, relative to the run's
 */
public record ReportLine(Tag tag, String heading, String text, List<String> evidence) {
  private static final int MAX_FOR_A_TAG = 40;

  /** So that one bad node does not crowd out the others. */
  private static final int MAX_FOR_A_NODE = 4;

  private static final int MAX_NAMES = 8;

  /** The word in front of a line. Reports show the lines in this order. */
  public enum Tag {
    FAIL,
    INCONCLUSIVE,
    ALLOWED,
    WARNING,
    NOT_CHECKED;

    /** The class that colours it on a page. */
    public String style() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** For a report on several nodes. What is the same for several of them is said once. */
  public static List<ReportLine> of(Findings findings) {
    return of(findings, null);
  }

  /** For a report on one node, whose name need not be repeated. */
  public static List<ReportLine> of(Findings findings, @Nullable String ownNode) {
    Map<ReportLine, Set<String>> nodes = new LinkedHashMap<>();
    BiConsumer<ReportLine, @Nullable String> add =
        (line, node) -> {
          Set<String> names = nodes.computeIfAbsent(line, key -> new LinkedHashSet<>());
          if (node != null && !node.equals(ownNode)) {
            names.add(node);
          }
        };
    findings.found().forEach(finding -> add.accept(of(finding), finding.node()));
    findings.notChecked().forEach(item -> add.accept(of(item), item.node()));
    List<ReportLine> lines = new ArrayList<>();
    for (Tag tag : Tag.values()) {
      Map<ReportLine, Set<String>> tagged = new LinkedHashMap<>(nodes);
      tagged.keySet().removeIf(line -> line.tag != tag);
      lines.addAll(shorten(tag, tag == Tag.NOT_CHECKED ? joinedByReason(tagged) : tagged));
    }
    return lines;
  }

  /** The line of one finding, without its node. A condition of a GPU comes with what to do. */
  public static ReportLine of(Finding finding) {
    Tag tag = finding.fails() ? Tag.FAIL : Tag.WARNING;
    String text = finding.text();
    if (finding.allowed()) {
      tag = Tag.ALLOWED;
      text += " This would fail without --allow " + finding.kind() + ".";
    } else if (finding.fails() && FindingKind.allowable().contains(finding.kind())) {
      text = text + " " + finding.nextStep() + " [" + finding.kind() + "]";
    }
    return new ReportLine(tag, finding.point(), text, finding.evidence());
  }

  public static ReportLine of(NotChecked item) {
    Tag tag = item.required() ? Tag.INCONCLUSIVE : Tag.NOT_CHECKED;
    return new ReportLine(tag, item.what(), item.why(), List.of());
  }

  /** Such as {@code fail: gpu.copy gpu=1: the trial hung}. */
  public String format() {
    return tag + ": " + sentence();
  }

  /** The line without its tag. */
  public String sentence() {
    return (heading.isEmpty() ? "" : heading + ": ")
        + text
        + (evidence.isEmpty() ? "" : " (see " + String.join(", ", evidence) + ")");
  }

  /** Makes one line of all that the same nodes left out for the same reason. */
  private static Map<ReportLine, Set<String>> joinedByReason(Map<ReportLine, Set<String>> lines) {
    record Reason(String why, Set<String> nodes) {}
    Map<Reason, List<String>> headings = new LinkedHashMap<>();
    lines.forEach(
        (line, nodes) ->
            headings
                .computeIfAbsent(new Reason(line.text, nodes), key -> new ArrayList<>())
                .add(line.heading));
    Map<ReportLine, Set<String>> joined = new LinkedHashMap<>();
    headings.forEach(
        (reason, all) -> {
          String heading = Formats.firstFew(all, MAX_FOR_A_TAG, ", ");
          joined.put(new ReportLine(Tag.NOT_CHECKED, heading, reason.why, List.of()), reason.nodes);
        });
    return joined;
  }

  private static List<ReportLine> shorten(Tag tag, Map<ReportLine, Set<String>> all) {
    boolean severalNodes = all.values().stream().distinct().count() > 1;
    Map<Set<String>, Integer> counts = new HashMap<>();
    List<ReportLine> shown = new ArrayList<>();
    all.forEach(
        (line, nodes) -> {
          int count = counts.merge(nodes, 1, Integer::sum);
          boolean crowding = severalNodes && nodes.size() == 1 && count > MAX_FOR_A_NODE;
          if (!crowding && shown.size() < MAX_FOR_A_TAG) {
            String names = Formats.firstFew(List.copyOf(nodes), MAX_NAMES, ", ");
            String heading = names + (names.isEmpty() || line.heading.isEmpty() ? "" : ": ");
            shown.add(new ReportLine(tag, heading + line.heading, line.text, line.evidence));
          }
        });
    int more = all.size() - shown.size();
    if (more > 0) {
      shown.add(new ReportLine(tag, "", "summary.json has " + more + " more", List.of()));
    }
    return shown;
  }
}
