package dev.shakedown.results.report;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.Point;
import dev.shakedown.results.summary.Section;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Display;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** {@code summary.md}, for a ticket or a CI job's summary page. */
final class MarkdownReport {
  private static final Pattern MARKUP =
      Pattern.compile("[\\\\`*\\[\\]<>|&~#$]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])");

  private MarkdownReport() {}

  static String of(Summary summary) {
    List<String> blocks = new ArrayList<>();
    blocks.add("# Shakedown on " + text(summary.host()) + ": " + summary.verdict().name());
    blocks.add(
        text(
            Finding.headline(summary)
                + " Started "
                + summary.started()
                + ", with seed "
                + summary.seed()
                + "."));
    blocks.add(text(summary.labels().isEmpty() ? "" : "Labels: " + Point.spell(summary.labels())));
    blocks.add(Finding.of(summary).stream().map(MarkdownReport::item).collect(joining("\n")));
    for (Section section : Section.of(summary)) {
      blocks.add("## " + text(section.scenario().name()));
      blocks.add(
          text(
              section.scenario().purpose()
                  + (section.fixed().isEmpty() ? "" : " With " + section.fixed() + ".")));
      blocks.add(table(Table.of(section)));
      section.notes().forEach(note -> blocks.add(text(note)));
    }
    blocks.add(Table.KEY);
    return blocks.stream().filter(block -> !block.isEmpty()).collect(joining("\n\n", "", "\n"));
  }

  private static String item(Finding finding) {
    return "- **"
        + finding.kind()
        + "** "
        + text(finding.subject().isEmpty() ? "" : finding.subject() + ": ")
        + text(finding.text())
        + finding.evidence().stream().map(folder -> " `" + folder + "`").collect(joining());
  }

  private static String table(Table table) {
    List<String> lines = new ArrayList<>();
    lines.add(row(table.headings()));
    lines.add(
        "|"
            + " --- |".repeat(table.wordColumns())
            + " ---: |".repeat(table.headings().size() - table.wordColumns()));
    table.rows().forEach(row -> lines.add(row(row.cells())));
    return String.join("\n", lines);
  }

  private static String row(List<String> cells) {
    return cells.stream().map(MarkdownReport::text).collect(joining(" | ", "| ", " |"));
  }

  private static String text(String text) {
    return MARKUP.matcher(Display.line(text)).replaceAll("\\\\$0");
  }
}
