package dev.shakedown.results.document;

import java.util.List;
import java.util.Map;

/**
 * A verdict as a CI server shows it. The names of the suite and of its cases must be the same every
 * night, because the server keeps a history under each.
 *
 * @param started ISO 8601 in UTC
 */
public record TestSuite(
    String name,
    String host,
    String started,
    long elapsedNs,
    Map<String, String> properties,
    List<TestCase> cases) {

  /** Returns the name of a suite, which is marked if the hardware was emulated. */
  public static String name(String name, boolean emulated) {
    return emulated ? name + " (emulated)" : name;
  }
}
