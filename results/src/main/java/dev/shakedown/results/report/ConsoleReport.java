package dev.shakedown.results.report;

import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The tables for a terminal. The verdict comes last, where the eye is when a run ends. */
public final class ConsoleReport {
  private static final int MAX_SIGNATURES = 10;
  private static final int STACK_LINES = 9;

  private ConsoleReport() {}

  public static String of(Summary summary) {
    List<String> lines = new ArrayList<>();
    for (ScenarioResults section : ScenarioResults.of(summary)) {
      lines.add("");
      lines.add(section.scenario().name() + "  " + section.fixed());
      Table.of(section).forEach(table -> lines.addAll(layOut(table)));
      section.notes().forEach(note -> lines.add("  " + note));
      section.signatures().stream()
          .limit(MAX_SIGNATURES)
          .forEach(signature -> lines.addAll(describe(signature)));
    }
    NodeTable.of(summary)
        .ifPresent(
            table -> {
              lines.addAll(List.of("", NodeTable.TITLE));
              lines.addAll(layOut(table));
              lines.add("  " + summary.survey().sentence());
            });
    GpuTable.of(summary)
        .ifPresent(
            table -> {
              lines.addAll(List.of("", GpuTable.TITLE));
              lines.addAll(layOut(table));
            });
    lines.add("");
    lines.add(summary.verdict().name() + "  " + Headline.of(summary));
    summary.openingLines().forEach(line -> lines.add("  " + line.format()));
    return Formats.lines(lines);
  }

  private static List<String> describe(FailureGroup signature) {
    List<String> lines =
        new ArrayList<>(
            List.of(
                "",
                "  " + signature.count() + " " + signature.outcome() + ": " + signature.text()));
    if (signature.stack() != null) {
      signature.stack().lines().limit(STACK_LINES).forEach(line -> lines.add("      " + line));
    }
    if (signature.replay() != null) {
      lines.add("    replay trial " + signature.trial() + ": " + signature.replay());
    }
    return lines;
  }

  public static List<String> layOut(Table table) {
    List<List<String>> rows =
        Stream.concat(Stream.of(table.headings()), table.rows().stream().map(Table.Row::cells))
            .toList();
    StringBuilder format = new StringBuilder();
    for (int column = 0; column < table.headings().size(); column++) {
      int width = 1;
      for (List<String> row : rows) {
        width = Math.max(width, row.get(column).length());
      }
      format.append(column < table.wordColumns() ? "  %-" : "  %").append(width).append('s');
    }
    return rows.stream()
        .map(row -> String.format(Locale.ROOT, format.toString(), row.toArray()))
        .toList();
  }
}
