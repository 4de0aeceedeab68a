package dev.shakedown.results.imports.table;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * A table as a spreadsheet saves it: its headings and its rows, without titles, comments or empty
 * rows.
 */
public record CsvTable(char delimiter, List<String> headings, List<Row> rows) {
  private static final int MAX_COLUMNS = 5000;
  private static final int ROWS_TO_JUDGE_BY = 50;
  private static final Pattern SEPARATOR_HINT = Pattern.compile("(?i)^\"?sep=(.)\"?\\R");

  /** Its cells are stripped, and the empty ones at its end are gone. */
  public record Row(long line, List<String> cells) {
    public String cell(int column) {
      return column < cells.size() ? cells.get(column) : "";
    }

    private long filled() {
      return cells.stream().filter(cell -> !cell.isEmpty()).count();
    }

    private boolean hasNumber() {
      return cells.stream().anyMatch(CellNumbers::looksLikeOne);
    }
  }

  public static CsvTable parse(String text) {
    Matcher hint = SEPARATOR_HINT.matcher(text);
    boolean hinted = hint.lookingAt();
    String body = hinted ? "\n" + text.substring(hint.end()) : text;
    // By the heading, since in a row a comma may be a number's.
    char delimiter =
        hinted
            ? hint.group(1).charAt(0)
            : Stream.of(',', ';', '\t', '|')
                .max(Comparator.comparingLong(each -> widthOfHeading(body, each)))
                .orElseThrow();
    List<Row> all =
        rows(body, hinted || widthOfHeading(body, delimiter) > 1 ? delimiter : ';', Long.MAX_VALUE);
    int heading = heading(all);
    if (heading < 0) {
      throw new BadInputException(
          "it is not JMH's JSON or CSV, a histogram log, the output of OSU, nccl-tests or nbody, or"
              + " a table with a row of headings above rows of numbers");
    }
    List<String> headings = all.get(heading).cells();
    if (headings.size() > MAX_COLUMNS) {
      throw new BadInputException("it has more than " + Formats.count(MAX_COLUMNS, "column"));
    }
    List<Row> rows =
        all.stream().skip(heading + 1L).filter(row -> !row.cells().equals(headings)).toList();
    rows.stream()
        .filter(row -> row.cells().size() > headings.size())
        .findFirst()
        .ifPresent(
            row -> {
              throw new BadInputException(
                  "line "
                      + row.line()
                      + " has "
                      + row.cells().size()
                      + " cells, and there are "
                      + Formats.count(headings.size(), "heading")
                      + (delimiter == ',' ? "; a number with a comma in it needs quotes" : ""));
            });
    rows.stream()
        .filter(row -> isComment(row.cells()))
        .findFirst()
        .ifPresent(
            row -> {
              throw new BadInputException(
                  "line "
                      + row.line()
                      + " starts with # and may be a comment or a row; delete the line or the #");
            });
    return new CsvTable(delimiter, headings, rows);
  }

  /** A spreadsheet's errors start alike. */
  private static boolean isComment(List<String> cells) {
    return cells.get(0).startsWith("#") && !cells.get(0).matches("#(N/A|[A-Z/0]+[!?])");
  }

  private static long widthOfHeading(String text, char delimiter) {
    try {
      List<Row> first = rows(text, delimiter, ROWS_TO_JUDGE_BY);
      int heading = heading(first);
      return heading < 0 ? 0 : first.get(heading).cells().size();
    } catch (BadInputException notThisOne) {
      return 0;
    }
  }

  /**
   * The last row without a number before the first that has one and is no title; -1 if there is
   * none.
   */
  private static int heading(List<Row> rows) {
    long widest =
        rows.stream()
            .limit(ROWS_TO_JUDGE_BY)
            .filter(row -> !row.hasNumber())
            .mapToLong(Row::filled)
            .max()
            .orElse(Long.MAX_VALUE);
    return IntStream.range(0, Math.min(ROWS_TO_JUDGE_BY, rows.size() - 1))
        .filter(
            i ->
                !rows.get(i).hasNumber()
                    && rows.get(i).filled() == widest
                    && ((widest > 1 && !isComment(rows.get(i).cells()))
                        || rows.get(i + 1).hasNumber())
                    && rows.stream().skip(i).limit(ROWS_TO_JUDGE_BY).anyMatch(Row::hasNumber))
        .findFirst()
        .orElse(-1);
  }

  private static List<Row> rows(String text, char delimiter, long most) {
    CSVFormat format =
        CSVFormat.RFC4180.builder().setDelimiter(delimiter).setIgnoreSurroundingSpaces(true).get();
    List<Row> rows = new ArrayList<>();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      for (Iterator<CSVRecord> records = parser.iterator();
          rows.size() < most && records.hasNext(); ) {
        List<String> cells =
            records.next().stream()
                .map(cell -> StringUtils.strip(cell, " \t\r\n\u00A0\u202F\u200B\uFEFF\u001A"))
                .collect(Collectors.toCollection(ArrayList::new));
        while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
          cells.remove(cells.size() - 1);
        }
        if (!cells.isEmpty() && !(cells.size() == 1 && isComment(cells))) {
          rows.add(new Row(parser.getCurrentLineNumber(), cells));
        }
      }
    } catch (IOException | UncheckedIOException | IllegalArgumentException e) {
      throw new BadInputException(
          "as a table, its quotes do not match: "
              + Formats.line(String.valueOf(ExceptionUtils.getRootCause(e).getMessage())),
          e);
    }
    return rows;
  }
}
