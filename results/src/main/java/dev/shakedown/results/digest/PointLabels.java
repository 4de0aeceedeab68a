package dev.shakedown.results.digest;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Gives points short names, by leaving out the parameters that are the same at every point of a
 * scenario.
 */
public final class PointLabels {
  private final Map<String, Set<String>> varyingByScenario = new HashMap<>();

  public PointLabels(Collection<PointKey> points) {
    Map<String, PointKey> firstByScenario = new HashMap<>();
    for (PointKey point : points) {
      PointKey first = firstByScenario.computeIfAbsent(point.scenario(), key -> point);
      Set<String> differing = new HashSet<>(first.params().keySet());
      differing.addAll(point.params().keySet());
      differing.removeIf(
          name -> Objects.equals(first.params().get(name), point.params().get(name)));
      varyingByScenario.computeIfAbsent(point.scenario(), key -> new HashSet<>()).addAll(differing);
    }
  }

  public String of(PointKey point) {
    Map<String, String> shown = new LinkedHashMap<>(point.params());
    shown.keySet().retainAll(varyingByScenario.getOrDefault(point.scenario(), Set.of()));
    return new PointKey(point.scenario(), shown).format();
  }
}
