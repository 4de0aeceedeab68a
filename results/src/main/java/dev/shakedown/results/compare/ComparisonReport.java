package dev.shakedown.results.compare;

import dev.shakedown.results.compare.ComparisonRow.Judgement;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.document.Block;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.Table;
import dev.shakedown.results.document.TestCase;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.report.VerdictReport;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Builds the report of a comparison. Its worst rows come first. */
final class ComparisonReport {
  private static final int MAX_ROWS_IN_TEXT = 60;
  private static final int MAX_NODES_NAMED = 3;

  private final ComparisonResult comparison;
  private final PointLabels labels;
  private final List<ComparisonRow> worstFirst;

  ComparisonReport(ComparisonResult comparison) {
    this.comparison = comparison;
    this.labels = new PointLabels(comparison.rows().stream().map(ComparisonRow::pointKey).toList());
    Comparator<ComparisonRow> decisiveFirst = Comparator.comparing(row -> !row.decisive());
    this.worstFirst =
        comparison.rows().stream()
            .sorted(decisiveFirst.thenComparing(ComparisonRow::verdict))
            .toList();
  }

  ReportDocument write() {
    List<ComparisonRow> mainRows =
        worstFirst.stream()
            .filter(row -> row.decisive() || row.verdict() == Judgement.REGRESSED)
            .limit(MAX_ROWS_IN_TEXT)
            .toList();
    ComparisonCharts charts = new ComparisonCharts(comparison, worstFirst, labels);
    List<Section> sections =
        List.of(
            differences(),
            measurements(mainRows).onlyIn(Section.ShownIn.TEXT),
            Section.of("Charts", new Block.Charts(charts::draw)),
            measurements(worstFirst).onlyIn(Section.ShownIn.PAGE));
    return VerdictReport.of(
        "compare",
        comparison.verdict(),
        comparison.emulated(),
        new ComparisonHeadline(comparison).write(),
        new Findings(comparison.findings(), comparison.notChecked()),
        sections,
        comparison.rows().stream()
            .filter(ComparisonRow::decisive)
            .map(ComparisonReport::testCase)
            .toList());
  }

  private Section differences() {
    List<Table.Row> rows = new ArrayList<>();
    rows.add(
        Table.Row.of("runs", describeRuns(comparison.base()), describeRuns(comparison.next())));
    for (HostFacts.Change change : comparison.differences()) {
      String from = Objects.toString(change.from(), Table.MISSING);
      String to = Objects.toString(change.to(), Table.MISSING);
      rows.add(Table.Row.of(change.item(), from, to));
    }
    List<String> headings = List.of("", "BASE", "NEW");
    List<Block> blocks = new ArrayList<>();
    blocks.add(new Table(headings, headings.size(), rows));
    if (comparison.differences().isEmpty()) {
      blocks.add(
          new Block.Paragraph(
              "The recorded hardware, software and labels are the same on both sides."));
    }
    if (comparison.hostLoad() != null) {
      blocks.add(new Block.Paragraph("The host's load: " + comparison.hostLoad() + "."));
    }
    return Section.of("What differs between BASE and NEW", blocks);
  }

  private static String describeRuns(RunSet side) {
    List<String> nodes = List.copyOf(side.byNode().keySet());
    return side.runs().size() + " on " + Formats.firstFew(nodes, MAX_NODES_NAMED, ", ");
  }

  private Section measurements(List<ComparisonRow> rows) {
    ComparisonTable table = new ComparisonTable(rows, labels);
    List<String> notes = new ArrayList<>(table.key());
    int omitted = worstFirst.size() - rows.size();
    if (omitted > 0) {
      notes.add("report.html has " + Formats.count(omitted, "more row") + ".");
    }
    if (notes.isEmpty()) {
      return Section.of("Measurements", table.table());
    }
    return Section.of("Measurements", table.table(), new Block.Paragraph(String.join(" ", notes)));
  }

  private static TestCase testCase(ComparisonRow row) {
    String name = (Point.format(row.params()) + " " + row.metric()).strip();
    return TestCase.of(
        row.scenario(), name, row.verdict().asVerdict, List.of(RowText.sentences(row)));
  }
}
