package dev.shakedown.results.compare;

import dev.shakedown.results.compare.ComparisonRow.Judgement;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.document.Table;
import java.util.ArrayList;
import java.util.List;

/**
 * Lays out rows of a comparison as a table, with a key. A column that would be empty is left out.
 */
final class ComparisonTable {
  private static final int WORD_COLUMNS = 3;

  private final List<ComparisonRow> rows;
  private final PointLabels labels;
  private final boolean showsHost;
  private final boolean showsNeeded;

  ComparisonTable(List<ComparisonRow> rows, PointLabels labels) {
    this.rows = rows;
    this.labels = labels;
    this.showsHost = rows.stream().anyMatch(row -> !RowText.hostRange(row).isEmpty());
    this.showsNeeded = rows.stream().anyMatch(row -> row.needed() != null);
  }

  Table table() {
    List<String> headings =
        new ArrayList<>(
            List.of("verdict", "point", "metric", "BASE", "NEW", "change [95% interval]"));
    if (showsHost) {
      headings.add("host effect");
    }
    if (showsNeeded) {
      headings.add("needs");
    }
    return new Table(headings, WORD_COLUMNS, rows.stream().map(this::tableRow).toList());
  }

  /** Returns a sentence for each thing in the table that does not explain itself. */
  List<String> key() {
    List<String> sentences = new ArrayList<>();
    if (showsHost) {
      sentences.add("'host effect' is the change that the host's load alone could have caused.");
    }
    if (showsNeeded) {
      sentences.add("'needs' is roughly how much data on each side would decide the row.");
    }
    if (rows.stream().anyMatch(row -> row.riseBound() != null)) {
      sentences.add(
          "'pp' means percentage points, and 'at most' is the 95% bound on a rate's rise.");
    }
    if (!rows.stream().allMatch(ComparisonRow::decisive)) {
      sentences.add("A verdict in parentheses does not count towards the overall verdict.");
    }
    return sentences;
  }

  private Table.Row tableRow(ComparisonRow row) {
    List<String> cells = new ArrayList<>();
    cells.add(row.decisive() ? row.verdict().toString() : "(" + row.verdict() + ")");
    cells.add(labels.of(row.pointKey()));
    cells.add(row.metric());
    cells.add(RowText.value(row.base(), row));
    cells.add(RowText.value(row.next(), row));
    cells.add(RowText.change(row));
    if (showsHost) {
      cells.add(RowText.hostRange(row));
    }
    if (showsNeeded) {
      cells.add(row.needed() == null ? "" : row.needed().format());
    }
    boolean standsOut = row.decisive() && row.verdict() != Judgement.SAFE;
    return Table.Row.of(cells, false).withTone(0, standsOut ? row.verdict().asVerdict : null);
  }
}
