package dev.shakedown.results.accept;

import static java.util.stream.Collectors.joining;

import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.finding.ReportLine;
import dev.shakedown.results.summary.Verdict;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One node as its newest results show it, and the verdicts that it gathers. */
final class NodeAssessment {
  final String name;
  final Map<String, String> facts;
  final Map<PointKey, PointDigest> points = new LinkedHashMap<>();

  /** The run that each of those points is from. */
  final Map<PointKey, RunDigest> sources = new HashMap<>();

  /** The checks for which it has neither peers nor a limit. */
  final List<String> unjudged = new ArrayList<>();

  /** The checks that it has had. */
  final Map<MatrixColumn, Cell> cells = new HashMap<>();

  private final Findings.Builder findings = new Findings.Builder();
  private Verdict verdict = Verdict.PASS;

  /** The share by which it is worse than the median of its like is NaN where it has no peers. */
  record Cell(Verdict verdict, double worsening) {}

  /** The runs are in order, and may be none. */
  NodeAssessment(String name, List<RunDigest> runs, double margin) {
    this.name = name;
    this.facts = runs.isEmpty() ? Map.of() : runs.get(runs.size() - 1).facts();
    Map<PointKey, RunDigest> lastTested = new HashMap<>();
    for (RunDigest run : runs) {
      run.points()
          .forEach(
              (pointKey, point) -> {
                PointDigest earlier = points.put(pointKey, point);
                RunDigest before = sources.put(pointKey, run);
                if (point.ran() && !pointKey.part().equals(Finding.WHOLE_NODE)) {
                  lastTested.put(pointKey, run);
                }
                if (earlier != null && before != null) {
                  setback(earlier, point, margin)
                      .ifPresent(
                          why -> warnOfRetest(pointKey.format(), pointKey.part(), before, why));
                }
              });
    }
    Set<Path> used = sources.values().stream().map(RunDigest::folder).collect(Collectors.toSet());
    for (RunDigest run : runs) {
      if (used.contains(run.folder())) {
        addAll(run.findings());
      } else if (lastTested.values().stream()
          .anyMatch(last -> last.folder().equals(run.folder()))) {
        // A later run skipped a GPU point of this one, so it cannot show that the GPU was mended.
        run.conditions().failures().forEach(failure -> add(failure.withEvidence(List.of())));
      } else {
        run.conditions()
            .failures()
            .forEach(failure -> warnOfRetest("", failure.subject(), run, failure.text()));
      }
    }
  }

  /** Nodes of one kind are each other's peers. */
  String hardware() {
    return Stream.of("cpu.model", "gpu.name")
        .map(facts::get)
        .filter(Objects::nonNull)
        .collect(joining(" with "));
  }

  void add(Finding finding) {
    findings.add(finding.on(name));
    verdict = verdict.and(finding.fails() ? Verdict.FAIL : Verdict.PASS);
  }

  void add(NotChecked item) {
    findings.add(item.on(name));
    verdict = verdict.and(item.required() ? Verdict.INCONCLUSIVE : Verdict.PASS);
  }

  void addAll(Findings more) {
    more.found().forEach(this::add);
    more.notChecked().forEach(this::add);
  }

  /** Keeps the node from passing, since this could not be decided. */
  void markInconclusive(String what, String why) {
    add(NotChecked.required(what, why));
  }

  /** Fills in a cell of the matrix. The finding is asked for only if the check is not passed. */
  void record(MatrixColumn check, Verdict result, double worse, Supplier<Finding> complaint) {
    cells.merge(
        check,
        new Cell(result, worse),
        (one, other) ->
            new Cell(one.verdict.and(other.verdict), Double.isNaN(worse) ? one.worsening : worse));
    if (result == Verdict.FAIL) {
      add(complaint.get());
    } else if (result == Verdict.INCONCLUSIVE) {
      Finding undecided = complaint.get();
      markInconclusive(undecided.point(), undecided.text());
    }
  }

  Verdict verdict() {
    return verdict;
  }

  Findings findings() {
    return findings.build();
  }

  /** What failed, then what is undecided, then the warnings. */
  List<String> reasons() {
    Findings all = findings();
    return Stream.concat(
            all.found().stream().map(ReportLine::of), all.required().stream().map(ReportLine::of))
        .sorted(Comparator.comparing(ReportLine::tag))
        .map(ReportLine::sentence)
        .toList();
  }

  private void warnOfRetest(String point, String part, RunDigest earlier, String why) {
    String text = "it was tested again after " + earlier.folder() + ", where " + why;
    add(Finding.warning(FindingKind.EARLIER_FAILURE, point, text).about(part));
  }

  /** What was amiss with a result that a later one has replaced. */
  private static Optional<String> setback(PointDigest earlier, PointDigest later, double margin) {
    return earlier.verdict() == Verdict.FAIL
        ? Optional.of(String.join("; ", earlier.reasons()))
        : earlier.values().entrySet().stream()
            .filter(
                each ->
                    each.getKey().decidesVerdict(false)
                        && each.getKey()
                                .worsening(
                                    later.values().getOrDefault(each.getKey(), each.getValue()),
                                    each.getValue())
                            > margin)
            .findFirst()
            .map(each -> each.getKey().name() + " was " + each.getKey().format(each.getValue()));
  }
}
