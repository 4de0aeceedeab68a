package dev.shakedown.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of the integration tests. It gives each test a {@link User} in a fresh folder, and
 * checks that the test leaves no process or temporary file behind.
 */
abstract class AbstractIT {
  /** Runs one trial of each point into the folder {@code run}, and prints the summary as JSON. */
  static final String ONE_TRIAL = " --trials 1 --out run --json";

  User user;

  @BeforeEach
  void createUser(@TempDir Path home) throws IOException {
    user = new User(home);
  }

  @AfterEach
  void assertNothingIsLeft() {
    user.assertNothingIsLeft();
  }

  /** Returns the trials that are stored in the folder {@code run}. */
  List<TrialRecord> trials() {
    List<TrialRecord> trials = new ArrayList<>();
    RunFolder.open(user.home.resolve("run")).forEachTrial(trials::add);
    return trials;
  }

  /**
   * Returns one line for each point of a run's summary, such as {@code ok}, {@code hung: ranks wait
   * ...} or {@code skipped: no GPU}. A line is {@code ok} only if every trial was.
   */
  static List<String> pointOutcomes(JsonNode summary) {
    List<String> lines = new ArrayList<>();
    for (JsonNode result : summary.get("results")) {
      lines.add(outcomeOf(result));
    }
    return lines;
  }

  private static String outcomeOf(JsonNode result) {
    JsonNode outcomes = result.get("outcomes");
    if (outcomes.isEmpty()) {
      return "skipped: " + result.get("skipped").asText();
    }
    JsonNode failure = result.get("signatures").get(0);
    if (failure != null) {
      return failure.get("outcome").asText() + ": " + failure.get("detail").asText();
    }
    return outcomes.properties().stream().map(Map.Entry::getKey).collect(joining(", "));
  }

  /** Returns the kinds of each point's warnings, such as {@code [throttled, slow-link]}. */
  static List<String> warningKinds(JsonNode summary) {
    List<String> kinds = new ArrayList<>();
    for (JsonNode result : summary.get("results")) {
      kinds.add(result.get("flags").findValuesAsText("kind").toString());
    }
    return kinds;
  }

  /** Returns the value of a point's metric, or NaN if it has none. */
  static double metric(JsonNode result, String name) {
    return result.at("/metrics/" + name + "/value").asDouble(Double.NaN);
  }

  /**
   * Writes a suite of required scenarios, and returns its path.
   *
   * @param entries each is a scenario's name, a space, and its parameters in TOML
   */
  String writeSuite(String... entries) throws IOException {
    StringBuilder suite = new StringBuilder();
    for (String entry : entries) {
      String[] nameAndParams = entry.split(" ", 2);
      suite.append(
          """
          [[scenario]]
          name = '%s'
          required = true
          params = { %s }
          """
              .formatted(nameAndParams[0], nameAndParams[1]));
    }
    return user.write("suite.toml", suite.toString()).toString();
  }
}
