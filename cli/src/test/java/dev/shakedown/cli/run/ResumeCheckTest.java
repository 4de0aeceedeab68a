package dev.shakedown.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.harness.ScenarioCatalog;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.text.BadInputException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResumeCheckTest {
  private static final RunHeader STORED =
      RunFolder.open(Path.of("src/test/resources/format-1/interrupted")).header();

  @Test
  void aRunOfTheFirstReleaseMayBeResumedOnlyOnTheSameSystem() {
    Map<String, String> host = new HashMap<>(STORED.host());
    ResumeCheck.check(STORED, ScenarioCatalog.load(), host, false);

    host.put("kernel.release", "newer");
    assertThatThrownBy(() -> ResumeCheck.check(STORED, ScenarioCatalog.load(), host, false))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("kernel.release", "is now newer");
  }

  @Test
  void aRewordedSkipReasonIsTheSamePlanButANewSkipIsNot() {
    assertThat(ResumeCheck.isSamePlan(planThatSkips("no GPU"), planThatSkips("there is no GPU")))
        .isTrue();
    assertThat(ResumeCheck.isSamePlan(planThatSkips("no GPU"), planThatSkips(null))).isFalse();
  }

  private static Plan planThatSkips(String reason) {
    Point point = new Point("gpu.launch", Map.of("gpu", "0"), 1, false, reason, 1, 2);
    return new Plan("quick", null, List.of(), List.of(point), List.of(), null);
  }
}
