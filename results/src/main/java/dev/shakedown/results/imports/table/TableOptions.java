package dev.shakedown.results.imports.table;

import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.Metric;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a table cannot say of itself. Columns are named as they were typed.
 *
 * @param better by column; the empty name stands for all the others
 * @param decimalMark null to go by the cells; so is {@code dayFirst}
 */
public record TableOptions(
    Map<String, Metric.Better> better,
    List<String> ignored,
    List<String> labels,
    List<String> axes,
    @Nullable Character decimalMark,
    @Nullable Boolean dayFirst) {
  public Stream<String> columns() {
    return Stream.of(better.keySet(), ignored, labels, axes)
        .flatMap(Collection::stream)
        .filter(name -> !name.isEmpty());
  }

  Optional<Metric.Better> betterOf(String column) {
    return better.entrySet().stream()
        .filter(each -> ImportedRun.nameOf(each.getKey()).equals(column))
        .map(Map.Entry::getValue)
        .findFirst()
        .or(() -> Optional.ofNullable(better.get("")));
  }

  /** Whether {@code --better} names the column, which makes it a measurement. */
  boolean measures(String column) {
    return !column.isEmpty() && has(List.copyOf(better.keySet()), column);
  }

  static boolean has(List<String> typed, String column) {
    return typed.stream().map(ImportedRun::nameOf).anyMatch(column::equals);
  }
}
