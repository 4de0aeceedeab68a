package dev.shakedown.results.summary;

import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.model.Point;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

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

  /** Names the points by the settings in which they differ from the scenario's other points. */
  private static String name(List<PointResult> skipped, List<PointResult> results) {
    String scenario = skipped.get(0).scenario();
    List<PointResult> all =
        results.stream().filter(each -> each.scenario().equals(scenario)).toList();
    Map<String, String> settings = new LinkedHashMap<>();
    for (String axis : skipped.get(0).params().keySet()) {
      List<String> values = valuesOf(axis, skipped);
      boolean othersLackIt = all.stream().anyMatch(each -> !each.params().containsKey(axis));
      if (othersLackIt || values.size() < valuesOf(axis, all).size()) {
        settings.put(axis, String.join(",", values));
      }
    }
    return (scenario + " " + Point.format(settings)).strip();
  }

  private static List<String> valuesOf(String axis, List<PointResult> results) {
    return results.stream()
        .map(result -> result.params().get(axis))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }
}
