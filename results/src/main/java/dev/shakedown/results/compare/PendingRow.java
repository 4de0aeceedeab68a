package dev.shakedown.results.compare;

/**
 * A row of a comparison that has no verdict yet. Rows are judged in two steps, because the more
 * rows there are, the stronger the evidence that each one needs.
 */
interface PendingRow {
  /** Returns whether a regression in this row would fail the comparison. */
  boolean canFail();

  /** Returns the one-sided p-value for the claim that NEW has regressed. */
  double pValueWorse();

  /** Returns the one-sided p-value for the claim that NEW has improved. */
  double pValueBetter();

  /**
   * The arguments say whether each p-value is still significant after the correction for all rows.
   */
  ComparisonRow judge(boolean significantlyWorse, boolean significantlyBetter);
}
