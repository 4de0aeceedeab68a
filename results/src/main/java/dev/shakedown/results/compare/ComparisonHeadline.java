package dev.shakedown.results.compare;

import dev.shakedown.results.compare.ComparisonRow.Judgement;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.List;

/**
 * Writes the sentences that stand beside a comparison's verdict. They name the drivers if those
 * differ, or else the one label or parameter that does.
 */
final class ComparisonHeadline {
  private static final int MAX_NAMED = 3;

  private final ComparisonResult comparison;
  private final List<ComparisonRow> decisiveRows;
  private final String baseName;
  private final String newName;

  ComparisonHeadline(ComparisonResult comparison) {
    this.comparison = comparison;
    this.decisiveRows = comparison.rows().stream().filter(ComparisonRow::decisive).toList();
    List<HostFacts.Change> changes =
        comparison.differences().stream()
            .filter(change -> change.from() != null && change.to() != null)
            .toList();
    List<HostFacts.Change> drivers =
        changes.stream().filter(change -> change.item().equals(HostFacts.DRIVER_VERSION)).toList();
    List<HostFacts.Change> labels =
        changes.stream().filter(change -> change.item().startsWith(HostFacts.LABEL)).toList();
    if (!drivers.isEmpty()) {
      baseName = "driver " + drivers.get(0).from();
      newName = "Driver " + drivers.get(0).to();
    } else if (labels.size() == 1) {
      String label = labels.get(0).item().substring(HostFacts.LABEL.length());
      baseName = "BASE (" + label + "=" + labels.get(0).from() + ")";
      newName = "NEW (" + label + "=" + labels.get(0).to() + ")";
    } else {
      baseName = "BASE";
      newName = "NEW";
    }
  }

  String write() {
    String result =
        switch (comparison.verdict()) {
          case PASS -> describePass();
          case FAIL -> describeFailure();
          case INCONCLUSIVE -> describeInconclusive();
        };
    return result + describeUndecided() + describeNotChecked();
  }

  private String describePass() {
    long rates = decisiveRows.stream().filter(ComparisonRow::isRate).count();
    long metrics = decisiveRows.size() - rates;
    String rateMargin = RowText.percentagePoints(comparison.rateMargin());
    if (metrics == 0) {
      return "%s fails no more often than %s, to within %s."
          .formatted(newName, baseName, rateMargin);
    }
    String margin = Formats.withoutTrailingZeros(comparison.margin(), Metric.SHARE);
    String scope = metrics == 1 ? "the only measurement" : "all " + metrics + " measurements";
    String text =
        "%s is no more than %s worse than %s on %s.".formatted(newName, margin, baseName, scope);
    return rates == 0 ? text : text + " It fails no more often, to within " + rateMargin + ".";
  }

  private String describeFailure() {
    long regressed = count(Judgement.REGRESSED);
    if (regressed == 0) {
      return newName + " is not safe, because of the failures listed below.";
    }
    return "%s is worse than %s on %s.".formatted(newName, baseName, outOfAll(regressed));
  }

  private String describeInconclusive() {
    String opening = newName + " could not be shown to be as good as " + baseName;
    if (decisiveRows.stream().anyMatch(ComparisonRow::hostMoved)) {
      // All the rows that the host's load left undecided share one finding.
      boolean onlyTheHost =
          comparison.notChecked().stream().filter(NotChecked::required).count() == 1;
      return onlyTheHost
          ? opening + ", because the host's load changed. Run both sides again on an idle host."
          : opening + ", partly because the host's load changed.";
    }
    long inconclusive = count(Judgement.INCONCLUSIVE);
    return inconclusive == 0 ? opening + "." : opening + " on " + outOfAll(inconclusive) + ".";
  }

  /** This gives only the names, because the findings right below the headline give the reasons. */
  private String describeUndecided() {
    List<NotChecked> undecided =
        comparison.notChecked().stream().filter(NotChecked::required).toList();
    return undecided.isEmpty() ? "" : " Undecided: " + listOf(names(undecided)) + ".";
  }

  /**
   * A pass is often read no further than its headline, so there the first gap comes with its
   * reason.
   */
  private String describeNotChecked() {
    List<NotChecked> gaps =
        comparison.notChecked().stream().filter(item -> !item.required()).toList();
    if (gaps.isEmpty()) {
      return "";
    }
    List<String> names = names(gaps);
    if (comparison.verdict() != Verdict.PASS) {
      return " Not checked: " + listOf(names) + ".";
    }
    String why = gaps.get(0).why();
    String first = " Not checked: " + names.get(0) + ": " + (why.endsWith(".") ? why : why + ".");
    List<String> others = names.subList(1, names.size());
    return others.isEmpty() ? first : first + " Also not checked: " + listOf(others) + ".";
  }

  private long count(Judgement verdict) {
    return decisiveRows.stream().filter(row -> row.verdict() == verdict).count();
  }

  private String outOfAll(long count) {
    if (decisiveRows.size() == 1) {
      return "the only measurement";
    }
    return count + " of " + Formats.count(decisiveRows.size(), "measurement");
  }

  private static List<String> names(List<NotChecked> items) {
    return items.stream().map(NotChecked::what).distinct().toList();
  }

  private static String listOf(List<String> names) {
    return Formats.firstFew(names, MAX_NAMED, "; ");
  }
}
