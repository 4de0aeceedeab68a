package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Puts text, code and tables into Markdown so that none of it is read as markup. */
public final class Markdown {
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*\\[\\]<>|&~#$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])");

  private Markdown() {}

  public static String text(String text) {
    return MARKUP.matcher(Formats.line(text)).replaceAll("\\\\$0");
  }

  /** Fenced by more backticks than it holds in a row. */
  public static String code(String code) {
    int longest =
        Pattern.compile("`+")
            .matcher(code)
            .results()
            .mapToInt(run -> run.group().length())
            .max()
            .orElse(0);
    String fence = "`".repeat(Math.max(3, longest + 1));
    return code.lines().map(Formats::line).collect(joining("\n", fence + "\n", "\n" + fence));
  }

  public static String table(Table table) {
    List<String> lines = new ArrayList<>();
    lines.add(row(table.headings()));
    lines.add(
        "|"
            + " --- |".repeat(table.wordColumns())
            + " ---: |".repeat(table.headings().size() - table.wordColumns()));
    table.rows().forEach(row -> lines.add(row(row.cells())));
    return String.join("\n", lines);
  }

  public static String row(List<String> cells) {
    return cells.stream().map(Markdown::text).collect(joining(" | ", "| ", " |"));
  }

  public static String item(ReportLine line) {
    return "- **"
        + line.tag()
        + "** "
        + text(line.heading().isEmpty() ? "" : line.heading() + ": ")
        + text(line.text())
        + line.evidence().stream().map(folder -> " `" + folder + "`").collect(joining());
  }
}
