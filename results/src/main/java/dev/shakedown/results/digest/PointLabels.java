package dev.shakedown.results.digest;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Names points by the axes that tell them from the other points of their scenario. */
public final class PointLabels {
  private final Map<String, Set<String>> varying = new HashMap<>();

  public PointLabels(Collection<PointKey> subjects) {
    Map<String, PointKey> firsts = new HashMap<>();
    for (PointKey pointKey : subjects) {
      Map<String, String> first =
          firsts.computeIfAbsent(pointKey.scenario(), scenario -> pointKey).params();
      Stream.concat(first.keySet().stream(), pointKey.params().keySet().stream())
          .filter(axis -> !Objects.equals(first.get(axis), pointKey.params().get(axis)))
          .forEach(varying.computeIfAbsent(pointKey.scenario(), scenario -> new HashSet<>())::add);
    }
  }

  public String of(PointKey pointKey) {
    Map<String, String> shown = new LinkedHashMap<>(pointKey.params());
    shown.keySet().retainAll(varying.getOrDefault(pointKey.scenario(), Set.of()));
    return new PointKey(pointKey.scenario(), shown).format();
  }
}
