package dev.shakedown.cli.suite;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.SupportCheck;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Durations;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Expands a suite and the command line's overrides into the points of a run. */
public final class Planner {
  static final int MAX_POINTS = 5000;

  private Planner() {}

  public static Plan plan(Suite suite, Overrides overrides) {
    return plan(suite, overrides, false);
  }

  /** A disruptive point that may not run is refused if it was named, and skipped in a suite. */
  public static Plan plan(Suite suite, Overrides overrides, boolean disruptive) {
    refuseUnknownAxes(suite, overrides);
    Map<List<Object>, Point> points = new LinkedHashMap<>();
    for (Suite.Entry entry : suite.entries()) {
      Spec spec = entry.spec();
      List<Params> all = combinations(spec, values(suite, entry, overrides));
      boolean anySense = !all.stream().allMatch(spec::isInvalid);
      for (Params asked : all) {
        Params params = DisruptiveGuard.withoutNetwork(asked, disruptive);
        Optional<String> skipped =
            spec.skipReason(params).or(() -> objection(suite, spec, params, disruptive));
        boolean required = entry.required() && !(anySense && spec.isInvalid(params));
        points.merge(
            List.of(spec.name(), params),
            point(entry, params, overrides, required, skipped.orElse(null)),
            Planner::stricter);
      }
      refuseTooMany(points.size());
    }
    refuseIdleAxes(overrides, points.values());
    points.replaceAll((key, point) -> triedOut(point, suite));
    return new Plan(
        suite.name(),
        overrides.duration() == null ? null : overrides.duration().toNanos(),
        suite.entries().stream()
            .map(entry -> infoOf(entry.spec(), points.values()))
            .distinct()
            .toList(),
        List.copyOf(points.values()),
        suite.limits(),
        null);
  }

  /** An axis that is not given takes its defaults. */
  public static List<Params> combinations(Spec spec, Map<String, List<String>> given) {
    Map<String, List<String>> axes = new LinkedHashMap<>();
    spec.axes()
        .forEach(axis -> axes.put(axis.name(), given.getOrDefault(axis.name(), axis.defaults())));
    return combinations(axes).stream()
        .map(params -> spec.applyDefaults(params, given.keySet()))
        .distinct()
        .toList();
  }

  /** Every way to take one value of each axis. */
  public static List<Params> combinations(Map<String, List<String>> axes) {
    List<Map<String, String>> combinations = List.of(Map.of());
    for (Map.Entry<String, List<String>> axis : axes.entrySet()) {
      List<String> values = axis.getValue();
      refuseTooMany((long) combinations.size() * values.size());
      combinations =
          combinations.stream()
              .flatMap(start -> values.stream().map(value -> with(start, axis.getKey(), value)))
              .toList();
    }
    return combinations.stream().map(Params::new).toList();
  }

  private static ScenarioInfo infoOf(Spec spec, Collection<Point> points) {
    return spec.infoFor(
        points.stream()
            .filter(point -> point.scenario().equals(spec.name()))
            .map(point -> new Params(point.params()))
            .toList());
  }

  private static Map<String, List<String>> values(
      Suite suite, Suite.Entry entry, Overrides overrides) {
    Map<String, List<String>> values = new HashMap<>(entry.params());
    // Points that are shown together must all have an axis that any of them has.
    suite.entries().stream()
        .filter(other -> other.spec().name().equals(entry.spec().name()))
        .flatMap(other -> other.params().keySet().stream())
        .filter(entry.spec()::isOptional)
        .forEach(
            name -> values.putIfAbsent(name, entry.spec().axis(name).orElseThrow().defaults()));
    try {
      overrides
          .params()
          .forEach(
              (name, typed) ->
                  entry
                      .spec()
                      .axis(name)
                      .ifPresent(
                          axis ->
                              values.put(
                                  axis.name(),
                                  axis.canonical(meantFor(suite, entry, axis, rejoined(typed))))));
    } catch (BadInputException e) {
      throw e.at(entry.spec().name());
    }
    return values;
  }

  /**
   * In a built-in suite, a value that is another scenario's, like unix, is not asked of one that
   * may be skipped.
   */
  private static List<String> meantFor(
      Suite suite, Suite.Entry entry, Axis<?> axis, List<String> typed) {
    if (entry.required() || Suites.BUILT_IN.stream().noneMatch(name -> name.equals(suite.name()))) {
      return typed;
    }
    return typed.stream()
        .filter(
            text ->
                axis.allows(text)
                    || suite.entries().stream()
                        .flatMap(other -> other.spec().axis(axis.name()).stream())
                        .noneMatch(other -> other.allows(text)))
        .toList();
  }

  /** A comma after a backslash is part of its value. */
  private static List<String> rejoined(List<String> typed) {
    return List.of(String.join("\0", typed).replace("\\\0", ",").split("\0", -1));
  }

  private static Optional<String> objection(
      Suite suite, Spec spec, Params params, boolean allowed) {
    Optional<String> objection = DisruptiveGuard.objection(spec, params, allowed);
    if (objection.isPresent() && suite.name() == null) {
      throw new BadInputException(
          spec.name() + " " + Point.format(params.canonical()) + " is refused: " + objection.get());
    }
    return objection;
  }

  private static void refuseIdleAxes(Overrides overrides, Collection<Point> points) {
    for (String axis : overrides.params().keySet()) {
      if (points.stream()
          .noneMatch(point -> point.params().containsKey(axis.toLowerCase(Locale.ROOT)))) {
        throw new BadInputException(
            "-p "
                + axis
                + " would change nothing, since it applies to none of these points; see 'shakedown"
                + " list SCENARIO' for the points that have it");
      }
    }
  }

  private static Point point(
      Suite.Entry entry,
      Params params,
      Overrides overrides,
      boolean required,
      @Nullable String skipped) {
    Spec spec = entry.spec();
    Deadlines usual = spec.deadlinesFor(params);
    Duration stall = first(overrides.stall(), entry.stall(), usual.stall());
    // A longer stall is asked for to spare slow work, which the usual timeout would then cut short.
    Duration roomy =
        Collections.max(
            List.of(
                usual.timeout(), usual.timeout().plus(stall.minus(usual.stall()).multipliedBy(2))));
    Duration timeout = first(overrides.timeout(), entry.timeout(), roomy);
    for (Axis<?> axis : spec.axes()) {
      if (params.has(axis)
          && params.value(axis) instanceof Duration span
          && span.compareTo(timeout) >= 0) {
        throw new BadInputException(
            spec.name()
                + ": "
                + axis.name()
                + "="
                + Durations.format(span)
                + " does not fit in the timeout of "
                + Durations.format(timeout)
                + ", so no trial could pass");
      }
    }
    return new Point(
        spec.name(),
        params.canonical(),
        first(overrides.trials(), entry.trials(), spec.trials()),
        required,
        skipped,
        stall.toNanos(),
        timeout.toNanos());
  }

  /** Skips the point if what it needs turns out not to work here. */
  private static Point triedOut(Point point, Suite suite) {
    if (point.skipped() != null) {
      return point;
    }
    Spec spec =
        suite.entries().stream()
            .map(Suite.Entry::spec)
            .filter(each -> each.name().equals(point.scenario()))
            .findFirst()
            .orElseThrow();
    Optional<SupportCheck.Failure> refusal =
        spec.checkSupport(new Params(point.params()), Duration.ofNanos(point.stallNs()));
    if (refusal.isEmpty()) {
      return point;
    }
    return new Point(
        point.scenario(),
        point.params(),
        point.trials(),
        point.required() || !refusal.get().explained(),
        refusal.get().reason(),
        point.stallNs(),
        point.timeoutNs());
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
      if (!known.contains(axis.toLowerCase(Locale.ROOT))) {
        throw BadInputException.unknown("axis", axis, known);
      }
    }
  }

  private static void refuseTooMany(long points) {
    if (points > MAX_POINTS) {
      throw new BadInputException(
          "the axes multiply to more than "
              + MAX_POINTS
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
