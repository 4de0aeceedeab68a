package dev.shakedown.harness.plan;

import dev.shakedown.harness.Scenario;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** The scenarios that can be run, by name. */
public final class ScenarioCatalog {
  private final SortedMap<String, Scenario> scenarios = new TreeMap<>();

  public ScenarioCatalog(Iterable<? extends Scenario> found) {
    for (Scenario scenario : found) {
      if (scenarios.put(nameOf(scenario), scenario) != null) {
        throw new BadInputException(
            "two scenarios are named "
                + scenario.spec().name()
                + "; rename a plug-in's, or take it off SHAKEDOWN_PLUGINS");
      }
    }
  }

  /** Every scenario on the class path, to which the launcher has added the plug-ins. */
  public static ScenarioCatalog load() {
    Stream.of(System.getProperty("shakedown.plugins", "").split(":"))
        .filter(jar -> !jar.isEmpty())
        .forEach(ScenarioCatalog::requireReadable);
    List<Scenario> found = new ArrayList<>();
    try {
      ServiceLoader.load(Scenario.class).forEach(found::add);
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new BadInputException(
          "a plug-in cannot be loaded: "
              + e.getMessage()
              + (e.getCause() == null ? "" : ": " + e.getCause()),
          e);
    }
    return new ScenarioCatalog(found);
  }

  public List<String> names() {
    return List.copyOf(scenarios.keySet());
  }

  /**
   * Ignores letter case. Throws {@link BadInputException}, with the nearest name, if there is none.
   */
  public Scenario get(String name) {
    Scenario scenario = scenarios.get(name.strip().toLowerCase(Locale.ROOT));
    if (scenario == null) {
      throw BadInputException.unknown("scenario", name, scenarios.keySet());
    }
    return scenario;
  }

  private static String nameOf(Scenario scenario) {
    try {
      return scenario.spec().name();
    } catch (RuntimeException | LinkageError e) {
      if (e instanceof BadInputException
          || scenario.getClass().getName().startsWith("dev.shakedown.")) {
        throw e;
      }
      throw new BadInputException(
          "the plug-in " + scenario.getClass().getName() + " cannot be loaded: " + e, e);
    }
  }

  /** The JVM passes over a damaged jar in silence. */
  private static void requireReadable(String jar) {
    try {
      new JarFile(jar).close();
    } catch (IOException e) {
      throw new BadInputException(
          "the plug-in " + jar + " is not a readable jar: " + e.getMessage(), e);
    }
  }
}
