package dev.shakedown.results.compare;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.summary.Verdict;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of {@code compare}.
 *
 * @param differences what differs between the two sides' hosts, hunts and labels
 * @param hostLoad the host's load on each side, in words; null if no run recorded it
 */
public record ComparisonResult(
    Verdict verdict,
    boolean emulated,
    double margin,
    double rateMargin,
    List<HostFacts.Change> differences,
    @Nullable String hostLoad,
    List<Finding> findings,
    List<NotChecked> notChecked,
    List<NewSignature> newSignatures,
    List<ComparisonRow> rows,
    @JsonIgnore RunSet base,
    @JsonIgnore RunSet next) {

  public static final String DIFFERENT_HUNTS = "--different-hunts";

  /** A failure that NEW has at a point, and BASE does not. */
  public record NewSignature(
      String scenario, Map<String, String> params, Outcome outcome, String text, long count) {}

  public static ComparisonResult of(RunSet base, RunSet next, Margins margins) {
    return of(base, next, margins, false);
  }

  /** Hunts of different commands or settings can pass only if {@code differentHunts} is true. */
  public static ComparisonResult of(
      RunSet base, RunSet next, Margins margins, boolean differentHunts) {
    return new RunComparator(base, next, margins).compare(differentHunts);
  }

  public ReportDocument report() {
    return new ComparisonReport(this).write();
  }
}
