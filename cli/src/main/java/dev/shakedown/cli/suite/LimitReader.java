package dev.shakedown.cli.suite;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.plan.ScenarioCatalog;
import dev.shakedown.harness.plan.ScenarioDefinition;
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
 * Reads a {@code [[limit]]} table. It refuses a limit that could never apply, and so never fail.
 */
final class LimitReader {
  private static final List<String> KEYS = List.of("scenario", "params", "metric", "min", "max");

  private LimitReader() {}

  /** Reads a limit of a suite, which must apply to points that the suite runs. */
  static Limit readInSuite(
      Host host, TomlNode table, ScenarioCatalog catalog, List<Suite.Entry> entries) {
    Limit limit = read(host, table, scenarioOf(table).as(catalog::get));
    if (!appliesToAny(host, limit, entries)) {
      throw table.refuse("this [[limit]] applies to no point that the suite runs");
    }
    for (Map.Entry<String, List<String>> param : limit.params().entrySet()) {
      for (String value : param.getValue()) {
        Map<String, List<String>> narrowed = new HashMap<>(limit.params());
        narrowed.put(param.getKey(), List.of(value));
        if (!appliesToAny(
            host, new Limit(limit.scenario(), narrowed, limit.metric(), null, null), entries)) {
          throw table.refuse(
              "this [[limit]] names %s=%s, which the suite does not run"
                  .formatted(param.getKey(), value));
        }
      }
    }
    return limit;
  }

  /** Reads a limit on a scenario that Shakedown or a plug-in defines. */
  static Limit read(Host host, TomlNode table, ScenarioDefinition definition) {
    return read(
        table,
        definition.name(),
        params -> SuiteReader.params(host, params, definition),
        boundParsers(definition.info()));
  }

  /**
   * Reads a limit on any scenario.
   *
   * @param boundParsers for each metric that can be limited, the parser of its min and max
   */
  static Limit read(
      TomlNode table,
      String scenario,
      Function<@Nullable TomlNode, Map<String, List<String>>> paramsParser,
      Map<String, Function<String, Double>> boundParsers) {
    Map<String, TomlNode> keys = table.table("key", KEYS);
    String metric =
        SuiteReader.required(keys, "metric", table)
            .as(text -> metricNamed(text, scenario, boundParsers.keySet()));
    Function<String, Double> boundParser = requireNonNull(boundParsers.get(metric));
    Map<String, List<String>> params = paramsParser.apply(keys.get("params"));
    Double min = SuiteReader.optional(keys.get("min"), boundParser);
    Double max = SuiteReader.optional(keys.get("max"), boundParser);
    Limit limit = new Limit(scenario, params, metric, min, max);
    if (limit.boundsRate() && (min != null || max == null)) {
      throw table.refuse("a limit on " + metric + " takes a max, and no min");
    }
    if (min == null && max == null) {
      throw table.refuse("this [[limit]] has neither min nor max");
    }
    if (min != null && max != null && min > max) {
      throw table.refuse("this [[limit]] has its min above its max");
    }
    return limit;
  }

  static TomlNode scenarioOf(TomlNode table) {
    return SuiteReader.required(table.table("key", KEYS), "scenario", table);
  }

  static double parseNanos(String text) {
    return (double) Durations.parse(text, "0s", "365d").toNanos();
  }

  static double parseInUnit(String text, String unit) {
    if (unit.equals(Metric.PLAIN) && text.startsWith("-")) {
      return -Numbers.inUnit(text.substring(1), unit);
    }
    // A time may have a unit, or be a bare number of nanoseconds as in the JSON.
    if (unit.equals(Formats.NANOS) && text.matches(".*\\p{L}\\s*")) {
      return parseNanos(text);
    }
    return Numbers.inUnit(text, unit);
  }

  private static Map<String, Function<String, Double>> boundParsers(ScenarioInfo scenario) {
    Map<String, Function<String, Double>> parsers = new LinkedHashMap<>();
    for (Metric metric : scenario.metrics()) {
      parsers.put(metric.name(), text -> parseInUnit(text, metric.unit()));
    }
    for (Latency latency : scenario.latencies()) {
      for (Statistic statistic : Statistic.values()) {
        parsers.put(latency.name() + "." + statistic.key(), LimitReader::parseNanos);
      }
    }
    parsers.put(Limit.HANG_RATE, Numbers::fraction);
    parsers.put(Limit.FAILURE_RATE, Numbers::fraction);
    return parsers;
  }

  private static String metricNamed(String text, String scenario, Set<String> known) {
    String name =
        text.strip().toLowerCase(Locale.ROOT).replace(Statistic.P999.title(), Statistic.P999.key());
    if (!known.contains(name)) {
      throw BadInputException.unknown(scenario + " metric", text, known);
    }
    return name;
  }

  private static boolean appliesToAny(Host host, Limit limit, List<Suite.Entry> entries) {
    return entries.stream()
        .filter(entry -> entry.definition().name().equals(limit.scenario()))
        .flatMap(entry -> Planner.combinations(host, entry.definition(), entry.params()).stream())
        .anyMatch(params -> limit.appliesTo(params.canonical()));
  }
}
