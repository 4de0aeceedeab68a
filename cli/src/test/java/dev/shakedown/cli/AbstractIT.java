package dev.shakedown.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test a {@link User} in a fresh folder, and checks that it leaves no process behind.
 */
abstract class AbstractIT {
  static final String ONE_TRIAL = " --trials 1 --out run --json";

  User user;

  @BeforeEach
  void arrive(@TempDir Path home) throws IOException {
    user = new User(home);
  }

  @AfterEach
  void leave() {
    user.assertNothingIsLeft();
  }

  List<TrialRecord> trials() {
    List<TrialRecord> trials = new ArrayList<>();
    RunFolder.open(user.home.resolve("run")).forEachTrial(trials::add);
    return trials;
  }

  /** Such as {@code hung: ranks wait ...}, or {@code ok}; one for each point. */
  static List<String> pointOutcomes(JsonNode summary) {
    List<String> outcomes = new ArrayList<>();
    summary
        .get("results")
        .forEach(
            result ->
                outcomes.add(
                    result.get("signatures").isEmpty()
                        ? result.get("outcomes").fieldNames().hasNext()
                            ? "ok"
                            : "skipped: " + result.get("skipped").asText()
                        : result.at("/signatures/0/outcome").asText()
                            + ": "
                            + result.at("/signatures/0/detail").asText()));
    return outcomes;
  }

  /** Writes a suite of these entries, each a scenario's name and then its params. */
  String writeSuite(String... entries) throws IOException {
    return Files.writeString(
            user.home.resolve("suite.toml"),
            Stream.of(entries)
                .map(entry -> entry.split(" ", 2))
                .map(
                    entry ->
                        "[[scenario]]\nname = '%s'\nrequired = true\nparams = { %s }\n"
                            .formatted(entry[0], entry[1]))
                .collect(joining()))
        .toString();
  }
}
