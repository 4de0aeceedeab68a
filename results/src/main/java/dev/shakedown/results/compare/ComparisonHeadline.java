package dev.shakedown.results.compare;

import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.Formats;
import java.util.List;

/** The sentences that stand beside a comparison's verdict. */
final class ComparisonHeadline {
  private static final int MAX_NAMED = 3;

  private final ComparisonResult comparison;
  private final List<ComparisonRow> deciding;
  private final String baseName;
  private final String newName;

  ComparisonHeadline(ComparisonResult comparison) {
    this.comparison = comparison;
    this.deciding = comparison.rows().stream().filter(ComparisonRow::gating).toList();
    HostFacts.Change driver =
        comparison.differences().stream()
            .filter(change -> change.item().equals("driver.version"))
            .filter(change -> change.from() != null && change.to() != null)
            .findFirst()
            .orElse(null);
    baseName = driver == null ? "BASE" : "driver " + driver.from();
    newName = driver == null ? "NEW" : "Driver " + driver.to();
  }

  String write() {
    String result =
        switch (comparison.verdict()) {
          case PASS -> ofPass();
          case FAIL -> ofFailure();
          case INCONCLUSIVE -> ofDoubt();
        };
    return result + ofUnchecked();
  }

  /** It gives the reason for the first. The lines below the headline give all of them. */
  private String ofUnchecked() {
    if (comparison.notChecked().isEmpty()) {
      return "";
    }
    NotChecked first = comparison.notChecked().get(0);
    List<String> names = comparison.notChecked().stream().map(NotChecked::what).distinct().toList();
    if (onlyTheHostLeftItOpen()) {
      return " Not checked: " + Formats.firstFew(names, MAX_NAMED, "; ") + ".";
    }
    String why = first.why().endsWith(".") ? first.why() : first.why() + ".";
    String others = Formats.firstFew(names.subList(1, names.size()), MAX_NAMED, "; ");
    return " Not checked: "
        + first.what()
        + ": "
        + why
        + (others.isEmpty() ? "" : " Also not checked: " + others + ".");
  }

  private String ofPass() {
    long rates = deciding.stream().filter(ComparisonRow::isRate).count();
    long figures = deciding.size() - rates;
    String ofRates = "fails less than " + points(comparison.rateMargin()) + " more often";
    if (figures == 0) {
      return newName + " " + ofRates + " than " + baseName + ".";
    }
    return newName
        + " is no more than "
        + Formats.round(comparison.margin(), Metric.SHARE)
        + " worse than "
        + baseName
        + (figures == 1 ? " on the one measurement" : " on all " + figures + " measurements")
        + (rates == 0 ? "." : ", and " + ofRates + ".");
  }

  private String ofFailure() {
    long regressed = count(ComparisonRow.Judgement.REGRESSED);
    if (regressed == 0) {
      return newName + " is not safe, because of the failures listed below.";
    }
    return newName + " is worse than " + baseName + " on " + outOfAll(regressed) + ".";
  }

  private String ofDoubt() {
    String opening = newName + " could not be shown to be as good as " + baseName;
    if (onlyTheHostLeftItOpen()) {
      return opening + ", because the host's load moved. Run both again on a quiet host.";
    }
    if (deciding.stream().anyMatch(ComparisonRow::hostMoved)) {
      return opening + ", partly because the host's load moved.";
    }
    long undecided = count(ComparisonRow.Judgement.INCONCLUSIVE);
    return opening + (undecided == 0 ? "." : " on " + outOfAll(undecided) + ".");
  }

  /** All the rows that the host's load left open share one entry of what was not checked. */
  private boolean onlyTheHostLeftItOpen() {
    return deciding.stream().anyMatch(ComparisonRow::hostMoved)
        && comparison.notChecked().stream().filter(NotChecked::required).count() == 1;
  }

  private long count(ComparisonRow.Judgement verdict) {
    return deciding.stream().filter(row -> row.verdict() == verdict).count();
  }

  private String outOfAll(long some) {
    if (deciding.size() == 1) {
      return "the one measurement";
    }
    return some + " of " + Formats.count(deciding.size(), "measurement");
  }

  private static String points(double share) {
    return Formats.round(100 * share, Metric.PLAIN) + " percentage points";
  }
}
