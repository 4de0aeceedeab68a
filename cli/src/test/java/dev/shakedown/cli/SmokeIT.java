package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;

/** The one integration test that {@code scripts/test --fast} runs. */
class SmokeIT extends AbstractIT {
  @Test
  void theLauncherRunsABenchmarkAndAStressTestAndWritesTheirReport() throws Exception {
    String run = "run msg.pingpong churn.restart -p transport=unix -p bytes=8 -p window=50ms";
    JsonNode summary = user.run(run + ONE_TRIAL).expect(0).json();

    assertThat(pointOutcomes(summary)).containsExactly("ok", "ok");
    assertThat(trials()).hasSize(2);
    assertThat(user.home.resolve("run/report.html"))
        .content()
        .contains("msg.pingpong", "churn.restart");
  }
}
