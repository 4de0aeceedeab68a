package dev.shakedown.results.accept;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.document.ReportDocument;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The verdict on a fleet.
 *
 * @param retest the nodes that did not pass, as a hostlist
 * @param findings of every node, and of the fleet as a whole
 */
public record Acceptance(
    Verdict verdict,
    boolean emulated,
    double margin,
    String retest,
    List<Finding> findings,
    List<NotChecked> notChecked,
    List<MatrixColumn> checks,
    List<NodeVerdict> nodes,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<LinkResults> links,
    @JsonIgnore List<NodeAssessment> assessments,
    @JsonIgnore List<OutlierCheck.Baseline> baselines) {

  /**
   * One row of the matrix.
   *
   * @param marks one for each check: {@code .} passed, {@code F} failed, {@code ?} is inconclusive,
   *     {@code -} does not apply
   */
  public record NodeVerdict(String node, Verdict verdict, List<String> reasons, String marks) {}

  /** What a fleet is held to. A node that is expected and has no run does not pass. */
  public record Settings(double margin, boolean tails, List<Limit> limits, List<String> expected) {}

  /** What is known beside the nodes' runs. */
  public record FleetContext(Findings findings, List<LinkResults> links) {}

  public static Acceptance of(
      RunSet runSet, Settings terms, FleetContext known, Function<List<String>, String> hostlist) {
    List<NodeAssessment> nodes = nodesOf(runSet, terms);
    Findings.Builder ofFleet = new Findings.Builder();
    ofFleet.addAll(runSet.findingsAboutUnreadable());
    ofFleet.addAll(apportion(known, nodes));
    PointLabels labels = labelsOf(nodes);
    nodes.parallelStream().forEach(new LimitCheck(terms.limits(), labels)::judge);
    List<OutlierCheck.Baseline> norms =
        nodes.stream()
            .filter(node -> !node.points.isEmpty())
            .collect(
                Collectors.groupingBy(NodeAssessment::hardware, TreeMap::new, Collectors.toList()))
            .values()
            .stream()
            .flatMap(
                like ->
                    new OutlierCheck(like, terms.margin(), labels).judge(terms.tails()).stream())
            .toList();

    norms.forEach(
        baseline ->
            OutlierCheck.blindSpot(baseline, terms.margin())
                .ifPresent(
                    unseen ->
                        ofFleet.add(
                            Finding.warning(
                                FindingKind.WIDE_SPREAD,
                                labels.of(baseline.column().pointKey()),
                                "the nodes differ so much in "
                                    + baseline.measure().name()
                                    + " that one up to "
                                    + Formats.value(unseen, Metric.SHARE)
                                    + " worse goes unseen; give it a limit"))));
    nodes.stream()
        .filter(node -> node.cells.isEmpty() && node.verdict() == Verdict.PASS)
        .forEach(node -> node.markInconclusive("the node", "its runs have nothing to check"));
    nodes.forEach(node -> ofFleet.addAll(node.findings()));
    Findings findings = ofFleet.build();
    List<MatrixColumn> checks = checksOf(norms, nodes);
    List<NodeVerdict> verdicts =
        nodes.stream()
            .map(
                node ->
                    new NodeVerdict(
                        node.name,
                        node.verdict(),
                        node.reasons(),
                        checks.stream()
                            .map(node.cells::get)
                            .map(Acceptance::mark)
                            .collect(joining())))
            .toList();
    return new Acceptance(
        Verdict.of(findings),
        runSet.emulated(),
        terms.margin(),
        hostlist.apply(
            verdicts.stream()
                .filter(node -> node.verdict() != Verdict.PASS)
                .map(NodeVerdict::node)
                .toList()),
        findings.found(),
        findings.notChecked(),
        checks,
        verdicts,
        known.links(),
        nodes,
        norms);
  }

  public ReportDocument brief() {
    return brief("accept");
  }

  /** Returns the report under the name of the command that asked for it. */
  public ReportDocument brief(String command) {
    return new AcceptanceReport(this).write(command);
  }

  /**
   * A limits file that every one of these nodes meets with the margin to spare. Throws {@link
   * BadInputException} if they are no fit model.
   */
  public String asLimits() {
    nodes.stream()
        .filter(node -> node.verdict() == Verdict.FAIL)
        .findFirst()
        .ifPresent(
            node -> {
              throw new BadInputException(
                  "limits must come from good nodes, and "
                      + node.node()
                      + " fails: "
                      + node.reasons().get(0));
            });
    List<String> kinds =
        baselines.stream().map(OutlierCheck.Baseline::hardware).distinct().toList();
    if (kinds.size() != 1) {
      throw new BadInputException(
          kinds.isEmpty()
              ? "these runs have no figure to put a limit on"
              : "limits must come from nodes of one kind, and these are "
                  + Formats.firstFew(kinds, 2, ", and "));
    }
    return "# The worst of "
        + Formats.count(nodes.size(), "node")
        + ", and "
        + Formats.round(margin, Metric.SHARE)
        + " to spare."
        + (emulated ? " Emulated hardware." : "")
        + "\n"
        + worstOfEachMetric().stream().map(this::asLimit).collect(joining());
  }

  static PointLabels labelsOf(List<NodeAssessment> nodes) {
    return new PointLabels(
        nodes.stream().flatMap(node -> node.points.keySet().stream()).distinct().toList());
  }

  private static List<NodeAssessment> nodesOf(RunSet runSet, Settings terms) {
    Map<String, List<RunDigest>> runs = runSet.byNode();
    Set<String> known =
        runs.keySet().stream()
            .flatMap(name -> Stream.of(name, name.replaceFirst("\\..*", "")))
            .collect(Collectors.toSet());
    terms.expected().stream()
        .filter(name -> !known.contains(name))
        .forEach(name -> runs.putIfAbsent(name, List.of()));
    return runs.entrySet().stream()
        .map(each -> new NodeAssessment(each.getKey(), each.getValue(), terms.margin()))
        .toList();
  }

  /** Gives each node its findings, and returns the rest. */
  private static Findings apportion(FleetContext known, List<NodeAssessment> nodes) {
    Map<String, NodeAssessment> byName =
        nodes.stream().collect(Collectors.toMap(node -> node.name, node -> node));
    Findings all =
        known.links().stream().map(LinkResults::findings).reduce(known.findings(), Findings::plus);
    Findings.Builder rest = new Findings.Builder();
    for (Finding finding : all.found()) {
      find(finding.node(), byName)
          .ifPresentOrElse(node -> node.add(finding), () -> rest.add(finding));
    }
    for (NotChecked item : all.notChecked()) {
      find(item.node(), byName).ifPresentOrElse(node -> node.add(item), () -> rest.add(item));
    }
    nodes.stream()
        .filter(node -> node.points.isEmpty() && node.verdict() == Verdict.PASS)
        .forEach(node -> node.markInconclusive("every test", "there is no run of the node"));
    return rest.build();
  }

  /** MPI may know a host by its name with the domain, and Slurm without. */
  private static Optional<NodeAssessment> find(
      @Nullable String name, Map<String, NodeAssessment> byName) {
    if (name == null) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        byName.get(byName.containsKey(name) ? name : name.replaceFirst("\\..*", "")));
  }

  private static List<MatrixColumn> checksOf(
      List<OutlierCheck.Baseline> norms, List<NodeAssessment> nodes) {
    Set<MatrixColumn> all =
        norms.stream()
            .map(OutlierCheck.Baseline::column)
            .collect(Collectors.toCollection(LinkedHashSet::new));
    nodes.forEach(
        node ->
            node.cells.keySet().stream()
                .filter(check -> !all.contains(check))
                .sorted(Comparator.comparing(MatrixColumn::format))
                .toList()
                .forEach(all::add));
    return List.copyOf(all);
  }

  /** A limit holds every subject of its metric, so it must suit the worst of them. */
  private Collection<OutlierCheck.Baseline> worstOfEachMetric() {
    Map<MatrixColumn, OutlierCheck.Baseline> worst = new LinkedHashMap<>();
    for (OutlierCheck.Baseline baseline : baselines) {
      Measure measure = baseline.measure();
      worst.merge(
          new MatrixColumn(baseline.column().pointKey(), measure.key().name()),
          baseline,
          (first, next) -> measure.worsening(first.worst(), next.worst()) > 0 ? next : first);
    }
    return worst.values();
  }

  private String asLimit(OutlierCheck.Baseline baseline) {
    Measure measure = baseline.measure();
    boolean bounded = measure.unit().equals(Metric.SHARE) || measure.unit().equals(Metric.INDEX);
    double bound =
        baseline.worst()
            + measure.worseSign()
                * margin
                * (baseline.worst() == 0 ? 1 : Math.abs(baseline.worst()));
    BigDecimal rounded =
        BigDecimal.valueOf(bounded ? Math.max(0, Math.min(1, bound)) : bound)
            .round(new MathContext(4));
    String params =
        baseline.column().pointKey().params().entrySet().stream()
            .map(param -> quoted(param.getKey()) + " = " + quoted(param.getValue()))
            .collect(joining(", "));
    return "\n[[limit]]\nscenario = "
        + quoted(baseline.column().pointKey().scenario())
        + (params.isEmpty() ? "" : "\nparams = { " + params + " }")
        + "\nmetric = "
        + quoted(measure.key().name())
        + (measure.worseSign() > 0 ? "\nmax = " : "\nmin = ")
        + (measure.key().name().contains(".")
            ? quoted(rounded.setScale(0, RoundingMode.CEILING) + "ns")
            : rounded.doubleValue())
        + "\n";
  }

  private static String quoted(String text) {
    return '"' + Formats.line(text).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private static String mark(NodeAssessment.@Nullable Cell cell) {
    return cell == null
        ? "-"
        : switch (cell.verdict()) {
          case PASS -> ".";
          case FAIL -> "F";
          case INCONCLUSIVE -> "?";
        };
  }
}
