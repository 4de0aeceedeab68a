package dev.shakedown.results.imports.jmh;

import static dev.shakedown.results.text.BadInputException.quote;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.imports.table.CellNumbers;
import dev.shakedown.results.imports.table.CsvTable;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.text.BadInputException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads JMH's {@code -rf csv} and {@code scsv}. They list no forks, so each row is one trial. */
public final class JmhCsvReader {
  private static final List<String> REQUIRED = List.of("benchmark", "mode", "score", "unit");
  private static final Set<String> OPTIONAL = Set.of("", "threads", "samples");
  private static final String ERROR_PREFIX = "score_error";
  private static final String PARAM_PREFIX = JmhJsonReader.PARAM_PREFIX;

  private final CsvTable table;
  private final List<String> columns;

  /** This is null if neither the user nor the scores say which it is. */
  private final @Nullable Character decimalMark;

  private JmhCsvReader(CsvTable table, @Nullable Character typedMark) {
    this.table = table;
    this.columns = table.columnNames();
    // JMH prints six decimals, which cannot be taken for thousands. A spreadsheet may save fewer.
    int scoreColumn = columns.indexOf("score");
    Stream<String> scores = table.rows().stream().map(row -> row.cell(scoreColumn));
    this.decimalMark =
        typedMark != null ? typedMark : CellNumbers.inferDecimalMark(scores).orElse(null);
  }

  /** A table with further columns, such as a node or a date, was not written by JMH. */
  public static boolean recognises(CsvTable table) {
    return hasJmhColumns(table) && table.columnNames().stream().allMatch(JmhCsvReader::isJmhColumn);
  }

  public static boolean hasJmhColumns(CsvTable table) {
    return table.columnNames().containsAll(REQUIRED);
  }

  private static boolean isJmhColumn(String name) {
    return REQUIRED.contains(name)
        || OPTIONAL.contains(name)
        || name.startsWith(ERROR_PREFIX)
        || name.startsWith(PARAM_PREFIX);
  }

  public static void read(
      String text, CsvTable table, @Nullable Character decimalMark, ImportedRun run) {
    JmhCsvReader reader = new JmhCsvReader(table, decimalMark);
    // JMH ends every line with CR LF. A cut in any other column than a parameter's is obvious.
    if (text.contains("\r\n") && !text.endsWith("\n") && reader.lastParamMayBeCut()) {
      throw new BadInputException(
          "the last line has no line break, so its last parameter may be cut off; if the line is"
              + " complete, add a line break");
    }
    for (CsvTable.Row row : table.rows()) {
      try {
        reader.readRow(row, run);
      } catch (BadInputException e) {
        throw e.at("line " + row.line());
      }
    }
  }

  /**
   * Returns whether the file's last cell is the start of a longer value that the same benchmark has
   * in an earlier row, or makes the last row a repeat of an earlier one.
   */
  private boolean lastParamMayBeCut() {
    int lastColumn = columns.size() - 1;
    if (!columns.get(lastColumn).startsWith(PARAM_PREFIX)) {
      return false;
    }
    int firstParam =
        (int) columns.stream().takeWhile(name -> !name.startsWith(PARAM_PREFIX)).count();
    List<CsvTable.Row> rows = table.rows();
    CsvTable.Row last = rows.get(rows.size() - 1);
    for (CsvTable.Row row : rows.subList(0, rows.size() - 1)) {
      boolean sameBenchmark =
          cell(row, "benchmark").equals(cell(last, "benchmark"))
              && cell(row, "mode").equals(cell(last, "mode"));
      if (sameBenchmark && row.cell(lastColumn).startsWith(last.cell(lastColumn))) {
        boolean isLonger = row.cell(lastColumn).length() > last.cell(lastColumn).length();
        boolean sameOtherParams =
            IntStream.range(firstParam, lastColumn).allMatch(i -> row.cell(i).equals(last.cell(i)));
        if (isLonger || sameOtherParams) {
          return true;
        }
      }
    }
    return false;
  }

  private void readRow(CsvTable.Row row, ImportedRun run) {
    if (REQUIRED.stream().anyMatch(column -> cell(row, column).isEmpty())) {
      throw new BadInputException(
          "the benchmark, mode, score or unit is missing, so the file may be cut off");
    }
    String benchmark = cell(row, "benchmark");
    if (benchmark.contains(":")) {
      return; // The row is a secondary metric, such as a profiler's.
    }
    double score = parseScore(cell(row, "score"));
    Map<Metric, Double> metrics =
        new LinkedHashMap<>(JmhUnit.of(cell(row, "unit"), benchmark).toMetric(score));
    Map<String, String> params = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      String column = columns.get(i);
      if (column.startsWith(PARAM_PREFIX) && !row.cell(i).isEmpty()) {
        params.put(column.substring(PARAM_PREFIX.length()), row.cell(i));
      }
      // JMH's error is NaN if there were fewer than three samples.
      if (column.startsWith(ERROR_PREFIX) && CellNumbers.isNumber(row.cell(i))) {
        metrics.put(Metric.REPORTED_ERROR, Math.min(1, Math.abs(parse(row.cell(i))) / score));
      }
    }
    // A spreadsheet may have saved 4 threads as 4.00.
    String threads =
        columns.contains("threads") ? cell(row, "threads").replaceFirst("[.,]0+$", "") : "1";
    PointKey point = JmhJsonReader.pointOf(benchmark, cell(row, "mode"), threads, params);
    run.addTrial(JmhJsonReader.SOURCE, point, metrics);
  }

  private double parseScore(String cell) {
    if (!CellNumbers.isNumber(cell)) {
      throw new BadInputException("the score " + quote(cell) + " is not a number");
    }
    double score = parse(cell);
    if (score <= 0) {
      throw new BadInputException(
          "the score %s is not above zero; run JMH with -rf json, which keeps every digit"
              .formatted(quote(cell)));
    }
    return score;
  }

  private double parse(String cell) {
    if (decimalMark == null && table.delimiter() == ',' && !cell.contains(",")) {
      return CellNumbers.parse(cell, '.');
    }
    return CellNumbers.parse(cell, decimalMark);
  }

  private String cell(CsvTable.Row row, String column) {
    return row.cell(columns.indexOf(column));
  }
}
