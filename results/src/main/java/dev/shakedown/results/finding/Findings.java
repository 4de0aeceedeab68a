package dev.shakedown.results.finding;

import dev.shakedown.results.text.Formats;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The two lists that every verdict has, each with what decides the verdict first. */
public record Findings(List<Finding> found, List<NotChecked> notChecked) {
  public static final Findings NONE = new Findings(List.of(), List.of());

  private static final int MAX_PARTS_NAMED = 8;

  /** Collects them in order, and each only once. */
  public static final class Builder {
    private final Set<Finding> found = new LinkedHashSet<>();
    private final Set<NotChecked> notChecked = new LinkedHashSet<>();

    public void add(Finding finding) {
      found.add(finding);
    }

    public void add(NotChecked item) {
      notChecked.add(item);
    }

    public void addAll(Findings more) {
      found.addAll(more.found);
      notChecked.addAll(more.notChecked);
    }

    public Findings build() {
      return new Findings(
          found.stream().sorted(Comparator.comparing(Finding::severity)).toList(),
          notChecked.stream().sorted(Comparator.comparing(item -> !item.required())).toList());
    }
  }

  public List<Finding> failures() {
    return found.stream().filter(Finding::fails).toList();
  }

  public List<NotChecked> required() {
    return notChecked.stream().filter(NotChecked::required).toList();
  }

  /**
   * The sentence that opens a headline if a GPU or its driver has failed, with a space after it.
   * Otherwise it is empty. It names the nodes other than {@code ownNode}.
   */
  public String nameUnhealthyParts(@Nullable String ownNode) {
    Set<String> parts = new LinkedHashSet<>();
    for (Finding failure : failures()) {
      if (failure.kind().isOfHealth()) {
        String subject = failure.subject();
        String part =
            subject.equals(Finding.WHOLE_NODE) ? "the driver" : subject.replace("gpu:", "GPU ");
        String node = failure.node();
        parts.add(node == null || node.equals(ownNode) ? part : part + " of " + node);
      }
    }
    if (parts.isEmpty()) {
      return "";
    }
    return "Not healthy: " + Formats.firstFew(List.copyOf(parts), MAX_PARTS_NAMED, ", ") + ". ";
  }

  public Findings plus(Findings more) {
    Builder both = new Builder();
    both.addAll(this);
    both.addAll(more);
    return both.build();
  }

  /** The same, where those that name no node are about this one. */
  public Findings on(String node) {
    return new Findings(
        found.stream().map(each -> each.node() == null ? each.on(node) : each).toList(),
        notChecked.stream().map(each -> each.node() == null ? each.on(node) : each).toList());
  }

  /** The same, where these kinds, named as for {@code --allow}, decide nothing. */
  public Findings allowing(Collection<String> kinds) {
    Builder result = new Builder();
    for (Finding finding : found) {
      boolean allowed = finding.fails() && kinds.contains(finding.kind().toString());
      result.add(allowed ? finding.asAllowed() : finding);
    }
    for (NotChecked item : notChecked) {
      boolean allowed = item.required() && kinds.contains(String.valueOf(item.kind()));
      result.add(allowed ? item.asAllowed() : item);
    }
    return result.build();
  }
}
