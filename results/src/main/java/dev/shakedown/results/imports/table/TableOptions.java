package dev.shakedown.results.imports.table;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.Metric;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The options of {@code import} that say how to read a table. Columns are named as the user typed
 * them, and the methods take normalized names.
 *
 * @param better the good direction of each column; the empty name stands for all the others
 * @param decimalMark null to infer it from the cells
 * @param dayFirst whether 01/02/2027 is in February; null to infer it from the cells
 */
public record TableOptions(
    Map<String, Metric.Better> better,
    List<String> ignored,
    List<String> labels,
    List<String> axes,
    @Nullable Character decimalMark,
    @Nullable Boolean dayFirst) {
  /** Returns every column that an option names. */
  public List<String> namedColumns() {
    return Stream.of(better.keySet(), ignored, labels, axes)
        .flatMap(Collection::stream)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  /** Returns null if {@code --better} gives no direction for the column. */
  Metric.@Nullable Better directionOf(String column) {
    for (Map.Entry<String, Metric.Better> entry : better.entrySet()) {
      if (ImportedRun.normalizeName(entry.getKey()).equals(column)) {
        return entry.getValue();
      }
    }
    return better.get("");
  }

  boolean isMetric(String column) {
    return !column.isEmpty() && includes(better.keySet(), column);
  }

  boolean isAxis(String column) {
    return includes(axes, column);
  }

  boolean isLabel(String column) {
    return includes(labels, column);
  }

  boolean isIgnored(String column) {
    return includes(ignored, column);
  }

  private static boolean includes(Collection<String> typedNames, String column) {
    return typedNames.stream().map(ImportedRun::normalizeName).anyMatch(column::equals);
  }
}
