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
 * The verdict on NEW.
 *
 * @param differences between the two sides' hosts, hunts and labels
 * @param hostLoad what the control measured, in words; null if no run has a record of it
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

  /** A way of failing that BASE did not show at this point. */
  public record NewSignature(
      String scenario, Map<String, String> params, Outcome outcome, String text, long count) {}

  public static ComparisonResult of(RunSet base, RunSet next, Margins margins) {
    return of(base, next, margins, false);
  }

  /** The last says that the user means to compare hunts that differ. */
  public static ComparisonResult of(
      RunSet base, RunSet next, Margins margins, boolean differentHunts) {
    return new RunComparator(base, next, margins).conclude(differentHunts);
  }

  public ReportDocument brief() {
    return new ComparisonReport(this).write();
  }
}
