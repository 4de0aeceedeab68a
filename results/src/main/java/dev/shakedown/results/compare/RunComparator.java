package dev.shakedown.results.compare;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.digest.HostEffect;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.stats.Holm;
import dev.shakedown.results.summary.FailureGroup;
import dev.shakedown.results.summary.ResultWarning;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sets two shelves of runs against each other, point by point. */
final class RunComparator {
  /** For the rows that can fail the comparison, together; and again for all the others. */
  private static final double ALPHA = 0.05;

  private final RunSet base;
  private final RunSet next;
  private final Margins margins;
  private final List<ComparisonRow.Draft> drafts = new ArrayList<>();
  private final Findings.Builder findings = new Findings.Builder();
  private final List<ComparisonResult.NewSignature> newSignatures = new ArrayList<>();

  /** Null where both sides come from the same runs, whose trials the host met alike. */
  private final @Nullable HostEffect host;

  private record Point(PointKey subject, ComparisonSide before, ComparisonSide after) {}

  RunComparator(RunSet base, RunSet next, Margins margins) {
    RunSet.requireAllEmulatedOrAllReal(List.of(base.runs().get(0), next.runs().get(0)));
    this.base = base;
    this.next = next;
    this.margins = margins;
    this.host =
        folders(base).equals(folders(next)) ? null : HostEffect.between(base.runs(), next.runs());
  }

  ComparisonResult conclude(boolean differentHunts) {
    List<HostFacts.Change> differences =
        HostFacts.changesBetween(HostFacts.of(base.runs()), HostFacts.of(next.runs()));
    findings.addAll(HuntDifferences.of(base, next, differentHunts));
    examineRuns(differences);
    Map<String, List<RunDigest>> before = base.byNode();
    Map<String, List<RunDigest>> after = next.byNode();
    List<Point> points =
        Stream.concat(base.runs().stream(), next.runs().stream())
            .flatMap(run -> run.points().keySet().stream())
            .distinct()
            .map(
                pointKey ->
                    new Point(
                        pointKey,
                        ComparisonSide.of(before, pointKey),
                        ComparisonSide.of(after, pointKey)))
            .toList();
    points.forEach(this::draftRows);
    List<ComparisonRow> rows = judge();
    Map<PointKey, List<ComparisonRow>> byPoint =
        rows.stream().collect(Collectors.groupingBy(ComparisonRow::pointKey));
    points.forEach(point -> report(point, byPoint.getOrDefault(point.subject, List.of())));
    if (host != null) {
      findings.addAll(HostFindings.of(base, next, host, rows));
    }
    if (rows.stream().noneMatch(ComparisonRow::gating)) {
      findings.add(
          NotChecked.required("the comparison", "BASE has no figure that could decide it"));
    }
    Findings all = findings.build();
    Verdict verdict =
        rows.stream()
            .filter(ComparisonRow::gating)
            .map(row -> row.verdict().asVerdict)
            .reduce(Verdict.of(all), Verdict::and);
    return new ComparisonResult(
        verdict,
        base.emulated(),
        margins.metrics(),
        margins.rates(),
        differences,
        host == null || !host.isKnown() ? null : host.describe("BASE", "NEW"),
        all.found(),
        all.notChecked(),
        newSignatures,
        rows,
        base,
        next);
  }

  private static Set<Path> folders(RunSet side) {
    return side.runs().stream().map(RunDigest::folder).collect(Collectors.toSet());
  }

  private void examineRuns(List<HostFacts.Change> differences) {
    findings.addAll(base.findingsAboutUnreadable());
    findings.addAll(next.findingsAboutUnreadable());
    findings.addAll(SideFindings.of(base, next));
    List<String> kinds =
        differences.stream()
            .flatMap(change -> HostFacts.Category.of(change.item()).stream())
            .map(HostFacts.Category::title)
            .distinct()
            .toList();
    if (kinds.size() > 1) {
      findings.add(
          Finding.warning(
              FindingKind.INVENTORY_DIFFERS,
              "",
              "more than one thing changed ("
                  + String.join(", ", kinds)
                  + "), so a difference cannot be laid to any one"));
    }
    doubt("BASE", base);
    doubt("NEW", next);
  }

  private void doubt(String side, RunSet runSet) {
    runSet.runs().stream()
        .flatMap(run -> run.points().values().stream())
        .flatMap(point -> point.warnings().stream())
        .filter(warning -> warning.kind() == ResultWarning.Kind.NOISY)
        .collect(
            Collectors.groupingBy(
                ResultWarning::text, TreeMap::new, Collectors.summingLong(ResultWarning::trials)))
        .forEach(
            (text, trials) ->
                findings.add(
                    Finding.warning(
                        FindingKind.NOISY_HOST,
                        side,
                        Formats.count(trials, "trial") + " " + text)));
  }

  private void draftRows(Point point) {
    ComparisonSide before = point.before;
    ComparisonSide after = point.after;
    if (!before.ran() || (point.subject.isCalibration() && !after.ran())) {
      return;
    }
    for (Measure measure : before.measures()) {
      if (measure.role() != Measure.Role.UNJUDGED) {
        drafts.add(new MetricComparison(point.subject, measure, before, after, margins, host));
      }
    }
    List<FailureGroup> failures = after.failures();
    List<FailureGroup> hangs =
        failures.stream().filter(each -> each.outcome() == Outcome.HUNG).toList();
    // A benchmark has too few trials to be shown safe, but must not pass while it fails.
    boolean gating = before.isStressTest() || !failures.isEmpty() || !after.ran();
    draftRate(point, Limit.FAILURE_RATE, gating, failures);
    if (before.isStressTest() || !hangs.isEmpty()) {
      draftRate(point, Limit.HANG_RATE, false, hangs);
    }
  }

  private void draftRate(Point point, String name, boolean gating, List<FailureGroup> signatures) {
    drafts.add(
        new RateComparison(
            point.subject,
            name,
            requireNonNull(point.before.rate(name)),
            point.after.rate(name),
            gating,
            margins.rates(),
            signatures));
  }

  private void report(Point point, List<ComparisonRow> rows) {
    PointKey pointKey = point.subject;
    for (FailureGroup each : point.after.failuresNotIn(point.before)) {
      newSignatures.add(
          new ComparisonResult.NewSignature(
              pointKey.scenario(), pointKey.params(), each.outcome(), each.text(), each.count()));
    }
    findings.addAll(ComparisonGaps.of(pointKey, point.before, point.after, margins.tails()));
    findings.addAll(PointFailures.of(pointKey, point.before, point.after, host));
    if (ComparisonGaps.explainsEveryRow(point.before, point.after)) {
      return;
    }
    for (ComparisonRow row : rows) {
      if (row.gating() && row.verdict() == ComparisonRow.Judgement.REGRESSED) {
        String text = ComparisonReport.sentence(row);
        findings.add(
            Finding.failure(FindingKind.REGRESSION, pointKey.format(), text)
                .about(pointKey.part(row.subject())));
      } else if (row.gating()
          && row.verdict() == ComparisonRow.Judgement.INCONCLUSIVE
          && !row.hostMoved()) {
        findings.add(NotChecked.required(pointKey.format(), ComparisonReport.sentence(row)));
      }
    }
  }

  private List<ComparisonRow> judge() {
    ComparisonRow[] rows = new ComparisonRow[drafts.size()];
    for (List<Integer> family :
        IntStream.range(0, rows.length)
            .boxed()
            .collect(Collectors.partitioningBy(i -> drafts.get(i).canFail()))
            .values()) {
      double[] worse =
          Holm.adjust(family.stream().mapToDouble(i -> drafts.get(i).pValueWorse()).toArray());
      double[] better =
          Holm.adjust(family.stream().mapToDouble(i -> drafts.get(i).pValueBetter()).toArray());
      for (int i = 0; i < family.size(); i++) {
        rows[family.get(i)] = drafts.get(family.get(i)).judge(worse[i] < ALPHA, better[i] < ALPHA);
      }
    }
    return List.of(rows);
  }
}
