package dev.shakedown.harness;

import dev.shakedown.results.text.BadInput;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;

/** The scenarios that can be run, by name. */
public final class Catalog {
  private final SortedMap<String, Scenario> scenarios = new TreeMap<>();

  public Catalog(Iterable<? extends Scenario> found) {
    for (Scenario scenario : found) {
      if (scenarios.put(scenario.spec().name(), scenario) != null) {
        throw new IllegalStateException("two scenarios are named " + scenario.spec().name());
      }
    }
  }

  /** Every scenario on the class path. */
  public static Catalog load() {
    return new Catalog(ServiceLoader.load(Scenario.class));
  }

  public List<String> names() {
    return List.copyOf(scenarios.keySet());
  }

  /** Ignores letter case. Throws {@link BadInput}, with the nearest name, if there is none. */
  public Scenario get(String name) {
    Scenario scenario = scenarios.get(name.strip().toLowerCase(Locale.ROOT));
    if (scenario == null) {
      throw BadInput.unknown("scenario", name, scenarios.keySet());
    }
    return scenario;
  }
}
