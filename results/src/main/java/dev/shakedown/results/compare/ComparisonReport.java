package dev.shakedown.results.compare;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.chart.VerdictCharts;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.document.Block;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.document.Section;
import dev.shakedown.results.document.Table;
import dev.shakedown.results.document.TestCase;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.report.VerdictReport;
import dev.shakedown.results.stats.Rate;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lays a comparison out for its reports. */
final class ComparisonReport {
  private static final int MAX_IN_TEXT = 60;
  private static final int MAX_CURVES = 12;
  private static final double SMALLEST_SHOWN = 0.0005;
  private static final String KEY =
      "The change is from BASE to NEW, with its 95% interval. 'host' is the change that the host's"
          + " load could explain. A verdict in brackets decides nothing.";

  private final ComparisonResult comparison;
  private final PointLabels labels;

  ComparisonReport(ComparisonResult comparison) {
    this.comparison = comparison;
    this.labels = new PointLabels(comparison.rows().stream().map(ComparisonRow::pointKey).toList());
  }

  ReportDocument write() {
    List<ComparisonRow> worstFirst =
        comparison.rows().stream()
            .sorted(
                Comparator.comparing((ComparisonRow row) -> !row.gating())
                    .thenComparing(ComparisonRow::verdict))
            .toList();
    List<ComparisonRow> telling =
        worstFirst.stream()
            .filter(row -> row.gating() || row.verdict() == ComparisonRow.Judgement.REGRESSED)
            .limit(MAX_IN_TEXT)
            .toList();
    int others = worstFirst.size() - telling.size();
    List<Section> sections =
        List.of(
            differences(),
            Section.of(
                    "Figures",
                    table(telling),
                    new Block.Paragraph(
                        KEY + (others == 0 ? "" : " The page has " + others + " more.")))
                .onlyIn(Section.ShownIn.TEXT),
            Section.of(
                "Charts",
                new Block.Charts(folder -> charts(worstFirst).draw(comparison.emulated(), folder))),
            Section.of("Figures", table(worstFirst), new Block.Paragraph(KEY))
                .onlyIn(Section.ShownIn.PAGE));
    List<TestCase> cases =
        comparison.rows().stream()
            .filter(ComparisonRow::gating)
            .map(
                row ->
                    TestCase.of(
                        row.scenario(),
                        (Point.format(row.params()) + " " + row.metric()).strip(),
                        row.verdict().asVerdict,
                        List.of(sentence(row))))
            .toList();
    return VerdictReport.of(
        "compare",
        comparison.verdict(),
        comparison.emulated(),
        new ComparisonHeadline(comparison).write(),
        new Findings(comparison.findings(), comparison.notChecked()),
        sections,
        cases);
  }

  static String sentence(ComparisonRow row) {
    String change =
        row.isRate() || row.base() == null || row.next() == null ? "" : ", " + change(row);
    return row.metric()
        + (row.verdict() == ComparisonRow.Judgement.REGRESSED
            ? " regressed"
            : " is " + row.verdict())
        + change
        + (row.note().isEmpty() ? "" : ": " + row.note());
  }

  private Section differences() {
    List<Table.Row> rows = new ArrayList<>();
    rows.add(Table.Row.of("runs", describe(comparison.base()), describe(comparison.next())));
    comparison
        .differences()
        .forEach(
            change ->
                rows.add(
                    Table.Row.of(
                        change.item(),
                        Objects.toString(change.from(), "-"),
                        Objects.toString(change.to(), "-"))));
    List<Block> blocks = new ArrayList<>();
    blocks.add(new Table(List.of("", "BASE", "NEW"), 3, rows));
    if (comparison.differences().isEmpty()) {
      blocks.add(new Block.Paragraph("Nothing in the inventories or the labels."));
    }
    if (comparison.hostLoad() != null) {
      blocks.add(new Block.Paragraph("The host's load: " + comparison.hostLoad() + "."));
    }
    return Section.of("What differs", blocks);
  }

  private static String describe(RunSet side) {
    return side.runs().size()
        + " on "
        + Formats.firstFew(List.copyOf(side.byNode().keySet()), 3, ", ");
  }

  private Table table(List<ComparisonRow> rows) {
    return new Table(
        List.of("verdict", "point", "figure", "BASE", "NEW", "change", "host", "needs"),
        3,
        rows.stream()
            .map(
                row ->
                    Table.Row.of(
                            row.gating() ? row.verdict().toString() : "(" + row.verdict() + ")",
                            labels.of(row.pointKey()),
                            row.metric(),
                            show(row.base(), row),
                            show(row.next(), row),
                            change(row),
                            hostRange(row),
                            Objects.toString(row.needed(), ""))
                        .withTone(0, toneOf(row)))
            .toList());
  }

  private static @Nullable Verdict toneOf(ComparisonRow row) {
    boolean standsOut = row.gating() && row.verdict() != ComparisonRow.Judgement.SAFE;
    return standsOut ? row.verdict().asVerdict : null;
  }

  private static String show(@Nullable Double value, ComparisonRow row) {
    return value == null ? "-" : Formats.value(value, row.unit()).strip();
  }

  private static String change(ComparisonRow row) {
    Double base = row.base();
    Double next = row.next();
    if (row.riseBound() != null && base != null && next != null) {
      return points(next - base) + " points [at most " + points(row.riseBound()) + "]";
    }
    if (row.difference() != null) {
      return format(
          row.difference(), value -> (value < 0 ? "-" : "+") + show(Math.abs(value), row));
    }
    if (row.ratio() == null) {
      return "-";
    }
    return format(
        new ComparisonRow.Change(row.ratio(), row.low(), row.high()),
        ratio -> Formats.change(ratio - 1));
  }

  private static String format(ComparisonRow.Change change, DoubleFunction<String> format) {
    String value = format.apply(change.value());
    if (change.low() == null || change.high() == null) {
      return value;
    }
    return value + " [" + format.apply(change.low()) + ", " + format.apply(change.high()) + "]";
  }

  private static String points(double share) {
    return String.format(Locale.ROOT, "%+.1f", 100 * share);
  }

  private static String hostRange(ComparisonRow row) {
    ComparisonRow.HostRange host = row.host();
    if (host == null || host.high() - host.low() < SMALLEST_SHOWN) {
      return "";
    }
    return Formats.change(host.low() - 1) + " to " + Formats.change(host.high() - 1);
  }

  private VerdictCharts charts(List<ComparisonRow> worstFirst) {
    VerdictCharts charts = new VerdictCharts("compare");
    charts.forest(
        comparison.margin(),
        worstFirst.stream()
            .filter(row -> row.gating() && !row.isRate() && row.ratio() != null)
            .map(
                row ->
                    new VerdictCharts.Bar(
                        labels.of(row.pointKey()) + " " + row.metric(),
                        row.verdict().asVerdict,
                        worsening(row, row.ratio()),
                        worsening(row, row.low()),
                        worsening(row, row.high())))
            .toList());
    Map<String, List<RunDigest>> before = comparison.base().byNode();
    Map<String, List<RunDigest>> after = comparison.next().byNode();
    Map<String, List<Rate>> hangs = new LinkedHashMap<>();
    worstFirst.stream()
        .filter(row -> row.metric().equals(Limit.HANG_RATE) && row.next() != null)
        .sorted(Comparator.comparing(ComparisonRow::verdict))
        .forEach(
            row ->
                hangs.put(
                    labels.of(row.pointKey()),
                    Stream.of(before, after)
                        .map(
                            side ->
                                requireNonNull(
                                    ComparisonSide.of(side, row.pointKey()).rate(Limit.HANG_RATE)))
                        .toList()));
    charts.hangRates(hangs);
    worstFirst.stream()
        .filter(row -> row.metric().endsWith(".p50") && row.next() != null)
        .limit(MAX_CURVES)
        .forEach(
            row -> {
              String latency = row.metric().replaceFirst("\\.p50$", "");
              charts.percentiles(
                  labels.of(row.pointKey()),
                  latency,
                  ComparisonSide.of(before, row.pointKey()).histogram(latency),
                  ComparisonSide.of(after, row.pointKey()).histogram(latency));
            });
    return charts;
  }

  private static double worsening(ComparisonRow row, @Nullable Double ratio) {
    return row.worseSign() * (Objects.requireNonNullElse(ratio, requireNonNull(row.ratio())) - 1);
  }
}
