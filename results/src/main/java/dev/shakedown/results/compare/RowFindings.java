package dev.shakedown.results.compare;

import dev.shakedown.results.compare.ComparisonRow.Judgement;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Limit;
import java.util.List;
import java.util.Objects;

/** Reports the rows of one point that regressed or are undecided, and says each thing only once. */
final class RowFindings {
  private RowFindings() {}

  /** The rows that the host's load left undecided share one finding, from {@link HostFindings}. */
  static Findings of(ComparedPoint point, List<ComparisonRow> rows) {
    Findings.Builder findings = new Findings.Builder();
    PointKey key = point.key();
    for (ComparisonRow row : rows) {
      if (!row.decisive()
          || row.hostMoved()
          || ComparisonGaps.explains(point, row)
          || repeatsFailureRate(row, rows)) {
        continue;
      }
      if (row.verdict() == Judgement.REGRESSED) {
        Finding regression =
            Finding.failure(FindingKind.REGRESSION, key.format(), RowText.sentences(row));
        findings.add(regression.withSubject(key.subject(row.subject())));
      } else if (row.verdict() == Judgement.INCONCLUSIVE) {
        findings.add(NotChecked.required(key.format(), RowText.sentences(row)));
      }
    }
    return findings.build();
  }

  /** If every failure was a hang, the hang rate says the same as the failure rate. */
  private static boolean repeatsFailureRate(ComparisonRow row, List<ComparisonRow> rows) {
    return row.metric().equals(Limit.HANG_RATE)
        && rows.stream()
            .anyMatch(
                other ->
                    other.metric().equals(Limit.FAILURE_RATE)
                        && other.verdict() == row.verdict()
                        && Objects.equals(other.base(), row.base())
                        && Objects.equals(other.next(), row.next()));
  }
}
