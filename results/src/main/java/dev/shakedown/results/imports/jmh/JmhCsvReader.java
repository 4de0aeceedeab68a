package dev.shakedown.results.imports.jmh;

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
import org.jspecify.annotations.Nullable;

/** JMH's CSV and SCSV. They do not show the forks, so a row is one trial. */
public final class JmhCsvReader {
  private static final List<String> NEEDED = List.of("benchmark", "mode", "score", "unit");
  private static final Set<String> OTHERS = Set.of("", "threads", "samples");
  private static final String PARAM = "param_";

  private final CsvTable table;
  private final List<String> columns;
  private final @Nullable Character decimalMark;

  private JmhCsvReader(CsvTable table, @Nullable Character decimalMark) {
    this.table = table;
    this.columns = columnsOf(table);
    this.decimalMark = decimalMark;
  }

  /** A table with further columns, such as a node or a date, is someone's own. */
  public static boolean recognises(CsvTable table) {
    return resembles(table)
        && columnsOf(table).stream()
            .allMatch(
                name ->
                    NEEDED.contains(name)
                        || OTHERS.contains(name)
                        || name.startsWith("score_error")
                        || name.startsWith(PARAM));
  }

  public static void read(
      String text, CsvTable table, @Nullable Character decimalMark, ImportedRun run) {
    JmhCsvReader csv = new JmhCsvReader(table, decimalMark);
    // JMH ends every line with CR LF, and a cut in any column but a parameter's shows by itself.
    if (text.contains("\r\n") && !text.endsWith("\n") && csv.lastParamMayBeCut()) {
      throw new BadInputException(
          "its last line has no line break, and its last parameter may be cut off; add a line break"
              + " if it is whole");
    }
    for (CsvTable.Row row : table.rows()) {
      try {
        csv.add(row, run);
      } catch (BadInputException e) {
        throw e.at("line " + row.line());
      }
    }
  }

  /** Whether it has JMH's columns among others. */
  public static boolean resembles(CsvTable table) {
    return columnsOf(table).containsAll(NEEDED);
  }

  private static List<String> columnsOf(CsvTable table) {
    return table.headings().stream().map(ImportedRun::nameOf).toList();
  }

  /** Whether the value is the start of a longer one, or of the same one, of the same benchmark. */
  private boolean lastParamMayBeCut() {
    int column = columns.size() - 1;
    int firstParam = (int) columns.stream().takeWhile(name -> !name.startsWith(PARAM)).count();
    List<CsvTable.Row> rows = table.rows();
    CsvTable.Row last = rows.get(rows.size() - 1);
    for (CsvTable.Row row : rows.subList(0, rows.size() - 1)) {
      if (columns.get(column).startsWith(PARAM)
          && cell(row, "benchmark").equals(cell(last, "benchmark"))
          && cell(row, "mode").equals(cell(last, "mode"))
          && row.cell(column).startsWith(last.cell(column))
          && (row.cell(column).length() > last.cell(column).length()
              || IntStream.range(firstParam, column)
                  .allMatch(i -> row.cell(i).equals(last.cell(i))))) {
        return true;
      }
    }
    return false;
  }

  private void add(CsvTable.Row row, ImportedRun run) {
    if (NEEDED.stream().anyMatch(column -> cell(row, column).isEmpty())) {
      throw new BadInputException(
          "it lacks its benchmark, mode, score or unit, so it may be cut off");
    }
    String benchmark = cell(row, "benchmark");
    if (benchmark.contains(":")) {
      return; // a secondary metric, such as a profiler's
    }
    Map<String, String> params = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i).startsWith(PARAM) && !row.cell(i).isEmpty()) {
        params.put(columns.get(i).substring(PARAM.length()), row.cell(i));
      }
    }
    String threads =
        columns.contains("threads") ? cell(row, "threads").replaceFirst("[.,]0+$", "") : "1";
    double score = score(cell(row, "score"));
    Map<Metric, Double> figures =
        new LinkedHashMap<>(JmhUnit.of(cell(row, "unit"), benchmark).figure(score));
    for (int i = 0; i < columns.size(); i++) {
      // With fewer than three samples, JMH's error is NaN.
      if (columns.get(i).startsWith("score_error") && CellNumbers.looksLikeOne(row.cell(i))) {
        figures.put(Metric.REPORTED_ERROR, Math.min(1, Math.abs(number(row.cell(i))) / score));
      }
    }
    run.add("JMH", JmhJsonReader.subjectOf(benchmark, cell(row, "mode"), threads, params), figures);
  }

  /** JMH prints six decimals, which cannot be taken for thousands; a spreadsheet may save fewer. */
  private double number(String cell) {
    Character mark = decimalMark;
    if (mark == null) {
      mark =
          CellNumbers.markShownBy(table.rows().stream().map(row -> cell(row, "score")))
              .orElse(null);
    }
    if (mark == null && table.delimiter() == ',' && !cell.contains(",")) {
      mark = '.';
    }
    return CellNumbers.parse(cell, mark);
  }

  private double score(String cell) {
    if (!CellNumbers.looksLikeOne(cell)) {
      throw new BadInputException(
          "its score " + BadInputException.quote(cell) + " is not a number");
    }
    double score = number(cell);
    if (score <= 0) {
      throw new BadInputException(
          "its score is "
              + BadInputException.quote(cell)
              + "; run JMH with -rf json, which keeps every digit");
    }
    return score;
  }

  private String cell(CsvTable.Row row, String column) {
    return row.cell(columns.indexOf(column));
  }
}
