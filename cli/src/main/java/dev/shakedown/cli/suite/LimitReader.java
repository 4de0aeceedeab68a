package dev.shakedown.cli.suite;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.harness.Spec;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.stats.Statistic;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Durations;
import dev.shakedown.results.text.Formats;
import dev.shakedown.results.text.Numbers;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one {@code [[limit]]}. A limit that could never apply is refused, since it could never
 * fail.
 */
final class LimitReader {
  private static final List<String> KEYS = List.of("scenario", "params", "metric", "min", "max");

  private LimitReader() {}

  /** One of a scenario's that is built in. */
  static Limit read(TomlNode table, Spec spec) {
    return read(
        table, spec.name(), params -> SuiteReader.params(params, spec), figures(spec.info()));
  }

  /** The figures are those that can be limited, each with the parser of its bounds. */
  static Limit read(
      TomlNode table,
      String scenario,
      Function<@Nullable TomlNode, Map<String, List<String>>> params,
      Map<String, Function<String, Double>> figures) {
    Map<String, TomlNode> keys = table.table("key", KEYS);
    String metric =
        SuiteReader.required(keys, "metric", table)
            .as(text -> figureNamed(text, scenario, figures.keySet()));
    Function<String, Double> bound = requireNonNull(figures.get(metric));
    Limit limit =
        new Limit(
            scenario,
            params.apply(keys.get("params")),
            metric,
            SuiteReader.optional(keys.get("min"), bound),
            SuiteReader.optional(keys.get("max"), bound));
    if (limit.boundsRate() && (limit.min() != null || limit.max() == null)) {
      throw table.refuse("a limit on " + metric + " takes a max, and no min");
    }
    if (limit.min() == null && limit.max() == null) {
      throw table.refuse("this [[limit]] has neither min nor max");
    }
    if (limit.min() != null && limit.max() != null && limit.min() > limit.max()) {
      throw table.refuse("this [[limit]] has its min above its max");
    }
    return limit;
  }

  static TomlNode scenarioOf(TomlNode table) {
    return SuiteReader.required(table.table("key", KEYS), "scenario", table);
  }

  static double nanos(String text) {
    return (double) Durations.parse(text, "0s", "365d").toNanos();
  }

  /** A time may have a unit, or be in nanoseconds as the JSON has it. */
  static double inUnit(String text, String unit) {
    return text.startsWith("-") && unit.equals(Metric.PLAIN)
        ? -Numbers.inUnit(text.substring(1), unit)
        : unit.equals(Formats.NANOS) && text.matches(".*\\p{L}\\s*")
            ? nanos(text)
            : Numbers.inUnit(text, unit);
  }

  /** One of a suite's. */
  static Limit read(TomlNode table, ScenarioCatalog catalog, List<Suite.Entry> entries) {
    Limit limit = read(table, scenarioOf(table).as(catalog::get).spec());
    if (entries.stream().noneMatch(entry -> reaches(limit, entry))) {
      throw table.refuse("this [[limit]] applies to no point that the suite runs");
    }
    limit
        .params()
        .forEach(
            (axis, values) ->
                values.forEach(
                    value -> {
                      Map<String, List<String>> narrowed = new HashMap<>(limit.params());
                      narrowed.put(axis, List.of(value));
                      if (entries.stream()
                          .noneMatch(
                              entry ->
                                  reaches(
                                      new Limit(
                                          limit.scenario(), narrowed, limit.metric(), null, null),
                                      entry))) {
                        throw table.refuse(
                            "this [[limit]] names "
                                + axis
                                + "="
                                + value
                                + ", which the suite does not run");
                      }
                    }));
    return limit;
  }

  private static Map<String, Function<String, Double>> figures(ScenarioInfo scenario) {
    Map<String, Function<String, Double>> figures = new LinkedHashMap<>();
    scenario
        .metrics()
        .forEach(metric -> figures.put(metric.name(), text -> inUnit(text, metric.unit())));
    for (Latency latency : scenario.latencies()) {
      for (Statistic statistic : Statistic.values()) {
        figures.put(latency.name() + "." + statistic.key(), LimitReader::nanos);
      }
    }
    figures.put(Limit.HANG_RATE, Numbers::fraction);
    figures.put(Limit.FAILURE_RATE, Numbers::fraction);
    return figures;
  }

  private static String figureNamed(String text, String scenario, Set<String> known) {
    String name =
        text.strip().toLowerCase(Locale.ROOT).replace(Statistic.P999.title(), Statistic.P999.key());
    if (!known.contains(name)) {
      throw BadInputException.unknown(scenario + " metric", text, known);
    }
    return name;
  }

  private static boolean reaches(Limit limit, Suite.Entry entry) {
    return entry.spec().name().equals(limit.scenario())
        && Planner.combinations(entry.spec(), entry.params()).stream()
            .anyMatch(params -> limit.appliesTo(params.canonical()));
  }
}
