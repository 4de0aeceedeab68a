package dev.shakedown.results.trend;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.digest.BackgroundLoad;
import dev.shakedown.results.digest.HostFacts;
import dev.shakedown.results.digest.Measure;
import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Outcome;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runs of one node, in order, and what changed in them. */
final class NodeHistory {

  final String node;
  final List<RunDigest> runs;
  final List<Series> allSeries;

  final Thresholds thresholds;

  NodeHistory(String node, List<RunDigest> runs, Thresholds thresholds) {
    this.node = node;
    this.runs = runs;
    this.thresholds = thresholds;
    this.allSeries =
        runs.stream()
            .flatMap(run -> run.points().keySet().stream())
            .distinct()
            .toList()
            .parallelStream()
            .flatMap(this::seriesOf)
            .toList();
  }

  List<Change> changes(Series each, Acknowledgements acknowledgements) {
    return IntStream.range(1, each.levels().size())
        .mapToObj(level -> change(each, level, acknowledgements))
        .toList();
  }

  /** A run's date, or else its index. */
  String nameOf(int run) {
    return runs.get(run).dated()
        ? LocalDate.ofInstant(runs.get(run).started(), ZoneOffset.UTC).toString()
        : "@" + run;
  }

  /** How far an acknowledged level may yet move. A rate, which is of few events, may double. */
  private double tolerance(Measure measure, double level) {
    return (Limit.isRate(measure.name()) ? 1 : 2 * thresholds.margin()) * Math.abs(level);
  }

  Set<String> namesOf(List<Integer> some) {
    return some.stream()
        .flatMap(run -> Stream.of(nameOf(run), "@" + run))
        .collect(Collectors.toSet());
  }

  private Stream<Series> seriesOf(PointKey pointKey) {
    Map<Measure, List<Integer>> where = new LinkedHashMap<>();
    Map<Measure, List<Double>> values = new HashMap<>();
    List<Integer> ran = new ArrayList<>();
    List<PointDigest> points = new ArrayList<>();
    for (Integer run : IntStream.range(0, runs.size()).boxed().toList()) {
      PointDigest point = runs.get(run).points().get(pointKey);
      if (point != null && point.ran()) {
        ran.add(run);
        points.add(point);
        point
            .values()
            .forEach(
                (measure, value) -> {
                  if (measure.decidesVerdict(thresholds.tails())) {
                    where.computeIfAbsent(measure, key -> new ArrayList<>()).add(run);
                    values.computeIfAbsent(measure, key -> new ArrayList<>()).add(value);
                  }
                });
      }
    }
    Predicate<Outcome> seen =
        outcome ->
            points.stream()
                .flatMap(point -> point.failures().stream())
                .anyMatch(each -> each.outcome() == outcome);
    Stream<Series> rates =
        Stream.of(Limit.HANG_RATE, Limit.FAILURE_RATE)
            .filter(
                name ->
                    name.equals(Limit.HANG_RATE)
                        ? seen.test(Outcome.HUNG)
                            || points.stream().anyMatch(PointDigest::stressTest)
                        : Stream.of(Outcome.values())
                            .filter(outcome -> outcome != Outcome.HUNG)
                            .anyMatch(seen))
            .map(
                name ->
                    Series.ofRate(
                        pointKey,
                        name,
                        ran,
                        points.stream()
                            .map(point -> requireNonNull(point.rates().get(name)))
                            .toList()));
    List<Series> figures =
        List.copyOf(where.entrySet()).parallelStream()
            .map(
                each ->
                    Series.ofMetric(
                        pointKey,
                        each.getKey(),
                        each.getValue(),
                        requireNonNull(values.get(each.getKey())),
                        thresholds))
            .toList();
    return Stream.concat(figures.stream(), rates);
  }

  /**
   * Null unless other work could explain why the present level is worse than the one before this.
   */
  private @Nullable String loadSince(Series each, int level) {
    int present = each.levels().size() - 1;
    BackgroundLoad work = new BackgroundLoad(runsAt(each, level - 1), runsAt(each, present));
    boolean explained =
        work.mayExplain(
            each.pointKey(),
            each.measure(),
            each.levels().get(level - 1),
            each.levels().get(present),
            thresholds.margin());
    return explained ? work.describe("the runs before", "the latest runs") : null;
  }

  private List<RunDigest> runsAt(Series each, int level) {
    return each
        .runIndices()
        .subList(each.levelStarts().get(level), each.levelStarts().get(level + 1))
        .stream()
        .map(runs::get)
        .toList();
  }

  private Change change(Series each, int level, Acknowledgements acknowledgements) {
    int place = each.levelStarts().get(level);
    int index = each.runIndices().get(place);
    RunDigest run = runs.get(index);
    double before = each.levels().get(level - 1);
    double after = each.levels().get(level);
    boolean worse = each.measure().worsening(before, after) > 0;
    boolean stands = worse && each.stillWorse().get(level - 1);
    // More runs can move a step by one, which must not undo its acknowledgement.
    Set<String> whens =
        namesOf(
            each.runIndices().subList(place - 1, Math.min(each.runIndices().size(), place + 2)));
    return new Change(
        node,
        each.pointKey().scenario(),
        each.pointKey().params(),
        each.measure().name(),
        each.measure().key().subject(),
        index,
        run.dated() ? run.started().toString() : null,
        before == 0 ? null : after / before,
        worse ? Change.Direction.REGRESSED : Change.Direction.IMPROVED,
        each.measure().unit(),
        before,
        after,
        stands,
        acknowledgements.cover(whens, node, each, OptionalDouble.of(after)),
        stands ? loadSince(each, level) : null,
        HostFacts.changesBetween(runs.get(each.runIndices().get(place - 1)).facts(), run.facts()),
        Acknowledgements.lineFor(nameOf(index), node, each)
            + " "
            + Acknowledgements.bound(
                after + each.measure().worseSign() * tolerance(each.measure(), after)));
  }
}
