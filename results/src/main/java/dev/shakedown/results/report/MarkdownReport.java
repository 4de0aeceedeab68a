package dev.shakedown.results.report;

import static dev.shakedown.results.report.Markdown.text;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.model.Point;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.ScenarioResults;
import dev.shakedown.results.summary.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** {@code summary.md}, for a ticket or a CI job's summary page. */
final class MarkdownReport {

  private MarkdownReport() {}

  static String of(Summary summary) {
    List<String> blocks = new ArrayList<>();
    blocks.add("# Shakedown on " + text(summary.host()) + ": " + summary.verdict().name());
    blocks.add(
        text(
            Headline.of(summary)
                + " Started "
                + summary.started()
                + ", with seed "
                + summary.seed()
                + "."));
    blocks.add(text(summary.labels().isEmpty() ? "" : "Labels: " + Point.format(summary.labels())));
    blocks.add(summary.openingLines().stream().map(Markdown::item).collect(joining("\n")));
    for (ScenarioResults section : ScenarioResults.of(summary)) {
      blocks.add("## " + text(section.scenario().name()));
      blocks.add(
          text(
              section.scenario().purpose()
                  + (section.fixed().isEmpty() ? "" : " With " + section.fixed() + ".")));
      Table.of(section).forEach(table -> blocks.add(Markdown.table(table)));
      section.notes().forEach(note -> blocks.add(text(note)));
      for (FailureGroup signature : section.signatures()) {
        blocks.add(
            "**" + signature.count() + " " + signature.outcome() + "**: " + text(signature.text()));
        String code =
            Objects.requireNonNullElse(signature.stack(), "")
                + (signature.replay() == null ? "" : "$ " + signature.replay());
        blocks.add(code.isEmpty() ? "" : Markdown.code(code));
      }
    }
    NodeTable.of(summary)
        .ifPresent(
            table ->
                blocks.addAll(
                    List.of(
                        "## " + NodeTable.TITLE,
                        text(summary.survey().sentence()),
                        Markdown.table(table))));
    GpuTable.of(summary)
        .ifPresent(table -> blocks.addAll(List.of("## " + GpuTable.TITLE, Markdown.table(table))));
    blocks.add(Table.KEY);
    return blocks.stream().filter(block -> !block.isEmpty()).collect(joining("\n\n", "", "\n"));
  }
}
