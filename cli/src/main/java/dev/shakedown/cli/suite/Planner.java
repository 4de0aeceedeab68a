package dev.shakedown.cli.suite;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.text.BadInput;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Expands a suite and the command line's overrides into the points of a run. */
public final class Planner {
  static final int MOST_POINTS = 5000;

  private Planner() {}

  public static Plan plan(Suite suite, Overrides overrides, Consumer<String> warnings) {
    refuseUnknownAxes(suite, overrides);
    Map<List<Object>, Point> points = new LinkedHashMap<>();
    for (Suite.Entry entry : suite.entries()) {
      for (Params params : combinations(entry.spec(), values(entry, overrides))) {
        points.merge(
            List.of(entry.spec().name(), params),
            point(entry, params, overrides),
            Planner::stricter);
      }
      refuseTooMany(points.size());
    }
    Map<Boolean, List<Limit>> applying =
        suite.limits().stream()
            .collect(
                Collectors.partitioningBy(
                    limit -> points.values().stream().anyMatch(limit::appliesTo)));
    requireNonNull(applying.get(false))
        .forEach(
            limit ->
                warnings.accept(
                    "with these -p options, no point is held to the limit on "
                        + limit.scenario()
                        + " "
                        + limit.metric()));
    return new Plan(
        suite.name(),
        overrides.duration() == null ? null : overrides.duration().toNanos(),
        suite.entries().stream().map(entry -> entry.spec().info()).distinct().toList(),
        List.copyOf(points.values()),
        requireNonNull(applying.get(true)));
  }

  /** Every way to take one value of each axis. An axis that is not given takes its defaults. */
  public static List<Params> combinations(Spec spec, Map<String, List<String>> given) {
    List<Map<String, String>> combinations = List.of(Map.of());
    for (Axis<?> axis : spec.axes()) {
      List<String> values = given.getOrDefault(axis.name(), axis.defaults());
      refuseTooMany((long) combinations.size() * values.size());
      combinations =
          combinations.stream()
              .flatMap(start -> values.stream().map(value -> with(start, axis.name(), value)))
              .toList();
    }
    return combinations.stream().map(Params::new).toList();
  }

  private static Map<String, List<String>> values(Suite.Entry entry, Overrides overrides) {
    Map<String, List<String>> values = new HashMap<>(entry.params());
    try {
      overrides
          .params()
          .forEach(
              (name, typed) ->
                  entry
                      .spec()
                      .axis(name)
                      .ifPresent(axis -> values.put(axis.name(), axis.canonical(typed))));
    } catch (BadInput e) {
      throw e.at(entry.spec().name());
    }
    return values;
  }

  private static Point point(Suite.Entry entry, Params params, Overrides overrides) {
    Spec spec = entry.spec();
    Deadlines usual = spec.deadlinesFor(params);
    Duration stall = first(overrides.stall(), entry.stall(), usual.stall());
    // A longer stall is asked for to spare slow work, which the usual timeout would then cut short.
    Duration roomy =
        Collections.max(
            List.of(
                usual.timeout(), usual.timeout().plus(stall.minus(usual.stall()).multipliedBy(2))));
    return new Point(
        spec.name(),
        params.canonical(),
        first(overrides.trials(), entry.trials(), spec.trials()),
        entry.required(),
        spec.obstacle(params).orElse(null),
        stall.toNanos(),
        first(overrides.timeout(), entry.timeout(), roomy).toNanos());
  }

  /** A point that two entries name runs once. */
  private static Point stricter(Point one, Point other) {
    return new Point(
        one.scenario(),
        one.params(),
        Math.max(one.trials(), other.trials()),
        one.required() || other.required(),
        one.skipped(),
        Math.min(one.stallNs(), other.stallNs()),
        Math.min(one.timeoutNs(), other.timeoutNs()));
  }

  private static void refuseUnknownAxes(Suite suite, Overrides overrides) {
    Set<String> known = new LinkedHashSet<>();
    suite.entries().forEach(entry -> known.addAll(entry.spec().info().axes().keySet()));
    for (String axis : overrides.params().keySet()) {
      if (!known.contains(axis)) {
        throw BadInput.unknown("axis", axis, known);
      }
    }
  }

  private static void refuseTooMany(long points) {
    if (points > MOST_POINTS) {
      throw new BadInput(
          "the axes multiply to more than "
              + MOST_POINTS
              + " points, the limit for one run; give fewer values");
    }
  }

  private static <T> T first(@Nullable T commandLine, @Nullable T suite, T usual) {
    return commandLine != null ? commandLine : suite != null ? suite : usual;
  }

  private static Map<String, String> with(Map<String, String> start, String axis, String value) {
    Map<String, String> longer = new LinkedHashMap<>(start);
    longer.put(axis, value);
    return longer;
  }
}
