package dev.shakedown.cli.suite;

import dev.shakedown.harness.Spec;
import dev.shakedown.results.model.Limit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Scenarios to run and limits to hold them to.
 *
 * @param name null for scenarios that were named on the command line
 */
public record Suite(
    @Nullable String name, String description, List<Entry> entries, List<Limit> limits) {
  /**
   * One {@code [[scenario]]}. What it leaves out is the scenario's default.
   *
   * @param params canonical values, by axis
   */
  public record Entry(
      Spec spec,
      Map<String, List<String>> params,
      @Nullable Integer trials,
      boolean required,
      @Nullable Duration stall,
      @Nullable Duration timeout) {}
}
