package dev.shakedown.results.summary;

import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Point;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Lists a run's skipped points, with one entry for those of a scenario that share a reason. */
final class SkippedPoints {
  private record Reason(String scenario, String why, boolean required) {}

  private SkippedPoints() {}

  static List<NotChecked> of(List<PointResult> results) {
    Map<Reason, List<PointResult>> groups = new LinkedHashMap<>();
    for (PointResult result : results) {
      if (result.skipped() != null) {
        boolean required = result.verdict() != null;
        String why = required ? String.join("; ", result.reasons()) : result.skipped();
        groups
            .computeIfAbsent(new Reason(result.scenario(), why, required), key -> new ArrayList<>())
            .add(result);
      }
    }
    List<NotChecked> items = new ArrayList<>();
    groups.forEach(
        (reason, skipped) -> {
          String what = name(skipped, results);
          items.add(
              reason.required
                  ? NotChecked.required(what, reason.why)
                  : NotChecked.optional(what, reason.why));
        });
    return items;
  }

  /**
   * Names the skipped points by their scenario, and by the parameters in which they differ from its
   * other points. If one parameter tells them all apart, that one is enough.
   */
  private static String name(List<PointResult> skipped, List<PointResult> results) {
    String scenario = skipped.get(0).scenario();
    Set<Map<String, String>> skippedParams =
        skipped.stream().map(PointResult::params).collect(Collectors.toSet());
    List<PointResult> others =
        results.stream()
            .filter(result -> result.scenario().equals(scenario))
            .filter(result -> !skippedParams.contains(result.params()))
            .toList();
    if (others.isEmpty()) {
      return scenario;
    }
    Map<String, String> differing = new LinkedHashMap<>();
    for (String parameter : skipped.get(0).params().keySet()) {
      List<String> values = PointResult.valuesOf(parameter, skipped);
      long othersAlike = countWith(parameter, values, others);
      if (othersAlike == 0 && countWith(parameter, values, skipped) == skipped.size()) {
        return scenario + " " + Point.format(Map.of(parameter, String.join(",", values)));
      }
      if (othersAlike < others.size()) {
        differing.put(parameter, String.join(",", values));
      }
    }
    return (scenario + " " + Point.format(differing)).strip();
  }

  private static long countWith(String parameter, List<String> values, List<PointResult> results) {
    return results.stream()
        .map(result -> result.params().get(parameter))
        .filter(value -> value != null && values.contains(value))
        .count();
  }
}
