package dev.shakedown.results.accept;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.shakedown.results.digest.BackgroundLoad;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.PointLabels;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.finding.FindingKind;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.stats.MedianAndMad;
import dev.shakedown.results.summary.ResultWarning;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.Formats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds nodes of like hardware against each other. */
final class OutlierCheck {
  /** Counting the node itself. */
  static final int FEWEST = 5;

  /** Robust standard deviations from the median. */
  private static final double OUTLYING = 3.5;

  /**
   * Margins from the median. So far out, a node with no limit does not pass, however much its like
   * differ.
   */
  private static final double ADRIFT = 3;

  /** On these, less than the others have is a fault of the hardware. */
  private static final List<String> COUNTED =
      List.of(
          HostFacts.GPU_COUNT,
          HostFacts.LOADED_WIDTH,
          "gpu.pcie_max_width",
          "gpu.pcie_max_generation");

  private static final List<String> ALIKE =
      List.of(
          "driver.version",
          "gpu.vbios",
          "gpu.power_limit_mw",
          "gpu.sm_max_mhz",
          "gpu.memory_max_mhz");

  private final List<NodeAssessment> nodes;
  private final double margin;
  private final PointLabels labels;

  /** What the nodes of one kind gave for one check. */
  record Baseline(
      MatrixColumn column,
      Measure measure,
      String hardware,
      int count,
      MedianAndMad distribution,
      double worst) {}

  OutlierCheck(List<NodeAssessment> nodes, double margin, PointLabels labels) {
    this.nodes = nodes;
    this.margin = margin;
    this.labels = labels;
  }

  /** Call it once the limits have been checked. */
  List<Baseline> judge(boolean withTails) {
    Stream.concat(COUNTED.stream(), ALIKE.stream()).forEach(this::compareFact);
    Map<PointKey, Set<Measure>> expected = new LinkedHashMap<>();
    nodes.forEach(
        node ->
            node.points.forEach(
                (pointKey, point) -> {
                  boolean worked = point.verdict() == Verdict.PASS || !point.values().isEmpty();
                  if (point.ran() && worked && !pointKey.isCalibration()) {
                    point.values().keySet().stream()
                        .filter(measure -> measure.decidesVerdict(withTails))
                        .forEach(
                            expected.computeIfAbsent(pointKey, key -> new LinkedHashSet<>())::add);
                  }
                }));
    List<Baseline> norms = new ArrayList<>();
    expected.forEach(
        (pointKey, gauges) -> {
          List<@Nullable PointDigest> points =
              nodes.stream().<@Nullable PointDigest>map(node -> node.points.get(pointKey)).toList();
          for (int i = 0; i < nodes.size(); i++) {
            PointDigest point = points.get(i);
            if (point == null || (!point.ran() && point.verdict() == null)) {
              nodes
                  .get(i)
                  .markInconclusive(
                      labels.of(pointKey), "it has no result, and identical nodes have one");
            }
          }
          gauges.forEach(
              measure ->
                  norms.add(compare(new MatrixColumn(pointKey, measure.name()), measure, points)));
        });
    nodes.forEach(this::doubtUnjudged);
    return norms;
  }

  private Baseline compare(
      MatrixColumn check, Measure measure, List<@Nullable PointDigest> points) {
    double[] values =
        points.stream()
            .mapToDouble(
                point ->
                    point == null ? Double.NaN : point.values().getOrDefault(measure, Double.NaN))
            .toArray();
    double[] present =
        Arrays.stream(values).filter(value -> !Double.isNaN(value)).sorted().toArray();
    MedianAndMad usual = MedianAndMad.of(present);
    String name = labels.of(check.pointKey()) + " " + measure.name();
    for (int i = 0; i < values.length; i++) {
      NodeAssessment node = nodes.get(i);
      double value = values[i];
      PointDigest point = points.get(i);
      if (Double.isNaN(value)) {
        node.cells.put(check, new NodeAssessment.Cell(Verdict.INCONCLUSIVE, Double.NaN));
        if (point != null && point.ran() && point.verdict() != Verdict.FAIL) {
          node.markInconclusive(name, "it lacks this figure, which identical nodes have");
        }
      } else if (present.length < FEWEST) {
        if (!node.cells.containsKey(check) && !isTimeOfLimitedWork(node, check, measure)) {
          node.unjudged.add(name);
          compareAmongFew(node, check, measure, value, present);
        }
      } else {
        compareAmongMany(node, check, measure, value, usual);
      }
    }
    return new Baseline(
        check,
        measure,
        nodes.get(0).hardware(),
        present.length,
        usual,
        present[measure.worseSign() > 0 ? present.length - 1 : 0]);
  }

  private void compareAmongMany(
      NodeAssessment node, MatrixColumn check, Measure measure, double value, MedianAndMad usual) {
    PointKey pointKey = check.pointKey();
    PointDigest point = requireNonNull(node.points.get(pointKey));
    double worse = measure.worsening(usual.median(), value);
    boolean outlying = worse > margin && measure.worseSign() * usual.zScore(value) > OUTLYING;
    boolean adrift = worse > ADRIFT * margin && !node.cells.containsKey(check);
    Verdict verdict = outlying || adrift ? Verdict.INCONCLUSIVE : Verdict.PASS;
    StringBuilder excuse = new StringBuilder();
    if (outlying && !ResultWarning.showCrowding(point.warnings())) {
      BackgroundLoad work = otherWorkOn(node, pointKey);
      if (work.mayExplain(pointKey, measure, usual.median(), value, margin)) {
        excuse.append(". ").append(work.describe("the other nodes' runs", "this node's"));
      } else {
        verdict = Verdict.FAIL;
      }
    }
    node.record(
        check,
        verdict,
        worse,
        () ->
            Finding.failure(
                    FindingKind.OUTLIER,
                    labels.of(pointKey),
                    shortfall(
                            pointKey,
                            measure,
                            value,
                            "the median of identical nodes",
                            usual.median())
                        + doubtsAbout(point)
                        + excuse)
                .about(pointKey.part(measure.key().subject())));
  }

  private BackgroundLoad otherWorkOn(NodeAssessment node, PointKey pointKey) {
    List<RunDigest> others =
        nodes.stream()
            .filter(other -> !other.equals(node))
            .map(other -> other.sources.get(pointKey))
            .filter(Objects::nonNull)
            .toList();
    return new BackgroundLoad(others, List.of(requireNonNull(node.sources.get(pointKey))));
  }

  /** So few nodes cannot show how much good ones differ, but the reader must see who is behind. */
  private void compareAmongFew(
      NodeAssessment node, MatrixColumn check, Measure measure, double value, double[] all) {
    boolean pair = all.length == 2;
    double standard = pair ? all[measure.worseSign() > 0 ? 0 : 1] : MedianAndMad.of(all).median();
    double worse = all.length == 1 ? Double.NaN : measure.worsening(standard, value);
    node.cells.put(check, new NodeAssessment.Cell(Verdict.INCONCLUSIVE, worse));
    if (worse > margin) {
      String others = pair ? "the other node" : "the median of " + all.length + " nodes";
      node.markInconclusive(
          labels.of(check.pointKey()),
          shortfall(check.pointKey(), measure, value, others, standard));
    }
  }

  private static String shortfall(
      PointKey pointKey, Measure measure, double value, String others, double standard) {
    String gpu = pointKey.params().getOrDefault(RunHeader.GPU, "");
    boolean namesGpu =
        measure.key().subject() == null
            && gpu.matches("\\d+")
            && !pointKey.part().equals(Finding.WHOLE_NODE);
    return (namesGpu ? "on GPU " + gpu + ", " : "")
        + measure.key().describe()
        + " is "
        + measure.format(value)
        + ", "
        + Formats.value(measure.worsening(standard, value), Metric.SHARE)
        + " worse than "
        + others
        + ", "
        + measure.format(standard);
  }

  private static String doubtsAbout(PointDigest point) {
    return point.warnings().stream()
        .filter(warning -> warning.kind() != ResultWarning.Kind.UNWATCHED)
        .map(warning -> "; it " + warning.text())
        .collect(joining());
  }

  /**
   * The share by which a node can be slow and go unseen, if the nodes differ so much that it is
   * well past the margin.
   */
  static OptionalDouble blindSpot(Baseline baseline, double margin) {
    double unseen =
        baseline.distribution().median() == 0
            ? 0
            : OUTLYING
                * baseline.distribution().deviation()
                / Math.abs(baseline.distribution().median());
    return baseline.count() >= FEWEST && unseen > 2 * margin
        ? OptionalDouble.of(unseen)
        : OptionalDouble.empty();
  }

  /** The time of a step says nothing that a limit on the rate of the same steps has not judged. */
  private static boolean isTimeOfLimitedWork(
      NodeAssessment node, MatrixColumn check, Measure measure) {
    return measure.name().equals("step.p50")
        && node.cells.containsKey(new MatrixColumn(check.pointKey(), "interactions_per_second"));
  }

  private void doubtUnjudged(NodeAssessment node) {
    if (!node.unjudged.isEmpty()) {
      node.markInconclusive(
          Formats.firstFew(node.unjudged, 2, "; "),
          "speed was not judged, since that needs "
              + FEWEST
              + " identical nodes, or limits. To make limits from good nodes: shakedown accept RUNS"
              + " --write-limits limits.toml");
    }
  }

  private void compareFact(String item) {
    Function<NodeAssessment, String> of = node -> node.facts.getOrDefault(item, "none");
    Map<String, Long> counts =
        nodes.stream().collect(Collectors.groupingBy(of, TreeMap::new, Collectors.counting()));
    String usual = Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
    boolean agreed = 2 * requireNonNull(counts.get(usual)) > nodes.size();
    double best = counts.keySet().stream().mapToDouble(OutlierCheck::least).max().orElseThrow();
    String others =
        Formats.firstFew(
            counts.entrySet().stream()
                .map(each -> each.getValue() + " with " + each.getKey())
                .toList(),
            4,
            ", ");
    for (NodeAssessment node : nodes) {
      String own = of.apply(node);
      if (agreed ? !own.equals(usual) : !COUNTED.contains(item) || !(least(own) >= best)) {
        String text = item + " is " + own + ", among identical nodes of which there are " + others;
        if (agreed && COUNTED.contains(item) && least(own) < least(usual)) {
          node.add(Finding.failure(FindingKind.INVENTORY_DIFFERS, "", text));
        } else {
          node.markInconclusive("the inventory", text);
        }
      }
    }
  }

  /** Of a list such as {@code 16, 8}; NaN if it has no number. */
  private static double least(String values) {
    return Stream.of(values.split(", "))
        .filter(value -> value.matches("\\d{1,9}"))
        .mapToDouble(Double::parseDouble)
        .min()
        .orElse(Double.NaN);
  }
}
