package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeEach;

/** A user who has Open MPI and MPICH. Without either, the test is skipped. */
abstract class AbstractMpiIT extends AbstractIT {
  static final String BOTH_MPIS = " -p mpi=openmpi,mpich";

  private final StringBuilder suite = new StringBuilder();

  @BeforeEach
  void needBoth() {
    assumeTrue(
        Files.exists(fixture("openmpi", "solver")) && Files.exists(fixture("mpich", "solver")),
        "scripts/test installs both");
  }

  static Path fixture(String mpi, String name) {
    return User.CHECKOUT.resolve(".build/mpi/" + mpi + "/" + name);
  }

  /**
   * Adds to the test's suite the scenario on each library, under each of these faults of {@code
   * plant.c}.
   */
  String planted(String scenario, String params, String... faults) throws IOException {

    plantedIn("openmpi", scenario, params, faults);
    return plantedIn("mpich", scenario, params, faults);
  }

  String plantedIn(String mpi, String scenario, String params, String... faults)
      throws IOException {
    for (String fault : faults) {
      suite.append(
          "[[scenario]]\nname = '%s'\nrequired = true\nparams = { mpi = '%s', env = 'PLANT=%s LD_PRELOAD=%s'%s }\n"
              .formatted(
                  scenario,
                  mpi,
                  fault,
                  fixture(mpi, "libplant.so"),
                  params.isEmpty() ? "" : ", " + params));
    }
    return Files.writeString(user.home.resolve("planted.toml"), suite).toString();
  }

  /**
   * Each pattern must be found, in turn, in the accounts of the first library and of the second.
   */
  static void assertOnBoth(JsonNode summary, String... patterns) {
    List<String> outcomes = pointOutcomes(summary);
    assertThat(outcomes).hasSize(2 * patterns.length);
    SoftAssertions.assertSoftly(
        softly ->
            IntStream.range(0, outcomes.size())
                .forEach(
                    i ->
                        softly
                            .assertThat(outcomes.get(i))
                            .containsPattern(patterns[i % patterns.length])));
  }
}
