package dev.shakedown.cli.suite;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.results.digest.PointDigest;
import dev.shakedown.results.digest.RunDigest;
import dev.shakedown.results.digest.RunSet;
import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.Limit;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Numbers;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file of {@code [[limit]]} tables, for scenarios that are built in or that some runs were
 * imported as.
 */
public final class LimitsFile {
  private LimitsFile() {}

  public static List<Limit> read(Path file, RunSet runSet) {
    TomlNode limits;
    try (InputStream input = new FileInputStream(file.toFile())) {
      limits =
          TomlNode.parse(file.toString(), input)
              .table("key", List.of("description", "limit"))
              .get("limit");
    } catch (IOException e) {
      throw new BadInputException("cannot read the limits: " + e.getMessage(), e);
    }
    if (limits == null || limits.items().isEmpty()) {
      throw new BadInputException(file + " has no [[limit]]");
    }
    ScenarioCatalog catalog = ScenarioCatalog.load();
    Map<String, Imported> imported = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    runSet
        .runs()
        .forEach(
            run ->
                run.points()
                    .forEach(
                        (pointKey, point) -> {
                          if (!catalog.names().contains(pointKey.scenario())) {
                            imported
                                .computeIfAbsent(pointKey.scenario(), Imported::new)
                                .learn(run, point);
                          }
                        }));
    return limits.items().stream()
        .map(
            table -> {
              TomlNode name = LimitReader.scenarioOf(table);
              Imported other = imported.get(name.text().strip());
              if (other != null) {
                return LimitReader.read(table, other.name, other::params, other.figures);
              }
              return LimitReader.read(
                  table,
                  name.as(
                      text -> {
                        if (!catalog.names().contains(text.strip().toLowerCase(Locale.ROOT))) {
                          throw BadInputException.unknown(
                              "scenario",
                              text,
                              Stream.concat(imported.keySet().stream(), catalog.names().stream())
                                  .toList());
                        }
                        return catalog.get(text).spec();
                      }));
            })
        .toList();
  }

  /** All that the runs show of a scenario. */
  private static final class Imported {
    private final String name;
    private final Map<String, AxisKind> axes = new HashMap<>();
    private final Map<String, Function<String, Double>> figures =
        new LinkedHashMap<>(
            Map.of(Limit.HANG_RATE, Numbers::fraction, Limit.FAILURE_RATE, Numbers::fraction));

    Imported(String name) {
      this.name = name;
    }

    void learn(RunDigest run, PointDigest point) {
      axes.putAll(run.axes().getOrDefault(name, Map.of()));
      point
          .values()
          .keySet()
          .forEach(
              measure ->
                  figures.computeIfAbsent(
                      measure.name(),
                      key ->
                          key.contains(".")
                              ? LimitReader::nanos
                              : text -> LimitReader.inUnit(text, measure.unit())));
    }

    Map<String, List<String>> params(@Nullable TomlNode table) {
      Map<String, List<String>> params = new LinkedHashMap<>();
      if (table != null) {
        table
            .table(name + " axis", axes.keySet())
            .forEach(
                (axis, node) ->
                    params.put(
                        axis,
                        node.items().stream()
                            .map(item -> item.as(requireNonNull(axes.get(axis))::canonical))
                            .toList()));
      }
      return params;
    }
  }
}
