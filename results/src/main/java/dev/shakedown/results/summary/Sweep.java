package dev.shakedown.results.summary;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.ScenarioInfo;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The results of a scenario that differ only in one numeric parameter, by their value on it. */
record Sweep(Map<String, String> otherParameters, NavigableMap<Long, PointResult> levels) {
  static List<Sweep> along(String axis, ScenarioInfo scenario, List<PointResult> results) {
    Map<Map<String, String>, Sweep> sweeps = new LinkedHashMap<>();
    for (PointResult result : results) {
      Map<String, String> others = new LinkedHashMap<>(result.params());
      String level = others.remove(axis);
      if (level != null && result.scenario().equals(scenario.name())) {
        sweeps
            .computeIfAbsent(others, key -> new Sweep(key, new TreeMap<>()))
            .levels
            .put(Long.parseLong(level), result);
      }
    }
    return List.copyOf(sweeps.values());
  }

  /** Returns the lowest level whose result passes the test, or null if none does. */
  @Nullable Long first(Predicate<PointResult> test) {
    return levels.keySet().stream().filter(level -> test.test(at(level))).findFirst().orElse(null);
  }

  /** Returns the highest level below this one, or the highest of all if it is null. */
  @Nullable Long below(@Nullable Long level) {
    return levels.lowerKey(level == null ? Long.MAX_VALUE : level);
  }

  PointResult at(long level) {
    return requireNonNull(levels.get(level));
  }
}
