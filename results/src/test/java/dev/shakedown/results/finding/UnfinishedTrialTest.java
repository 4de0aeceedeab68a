package dev.shakedown.results.finding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.summary.Summary;
import dev.shakedown.results.summary.Verdict;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a GPU reported during an interrupted trial is evidence, though the trial does not count. */
class UnfinishedTrialTest {
  @TempDir Path parent;

  @Test
  void aFatalXidInAnInterruptedTrialFailsTheRun() throws IOException {
    Summary summary = Summary.of(RunFolder.open(runInterruptedWith(GpuField.XID, 79)));

    assertThat(summary.verdict()).isEqualTo(Verdict.FAIL);
    assertThat(summary.trials()).isEqualTo(2);
    assertThat(summary.findings())
        .extracting(Finding::kind, Finding::subject)
        .containsExactly(tuple(FindingKind.XID, "gpu:1"));
  }

  @Test
  void aLastingSlowdownInAnInterruptedTrialFailsTheRun() throws IOException {
    long thermalSlowdown = 0x40;
    Path run = runInterruptedWith(GpuField.CLOCK_REASONS, thermalSlowdown);

    assertThat(Summary.of(RunFolder.open(run)).findings())
        .extracting(Finding::kind)
        .containsExactly(FindingKind.THERMAL_SLOWDOWN);
  }

  @Test
  void theMetricsOfAnInterruptedTrialAreShownAndEnterNoStatistics() throws IOException {
    Summary summary = Summary.of(RunFolder.open(runInterruptedWith(GpuField.CLOCK_REASONS, 0)));

    assertThat(summary.verdict()).isEqualTo(Verdict.PASS);
    assertThat(summary.results().get(1).metrics())
        .isEqualTo(new GpuRuns().healthy().judge(parent).results().get(1).metrics());
    assertThat(summary.notChecked())
        .anySatisfy(item -> assertThat(item.why()).contains("interrupted", "speed 7"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"trial\": 3", "null", "[]"})
  void aDamagedFileIsNamed(String contents) throws IOException {
    Path run = runInterruptedWith(GpuField.XID, 79);
    Files.writeString(run.resolve("unfinished/1.json"), contents);

    assertThatThrownBy(() -> Summary.of(RunFolder.open(run)))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining("1.json is damaged");
  }

  /** Writes a run of two good trials, and an interrupted one in which GPU 1 shows this reading. */
  private Path runInterruptedWith(GpuField field, long value) throws IOException {
    Path run = new GpuRuns().healthy().write(parent);
    List<GpuSample> samples = new ArrayList<>();
    for (Map<GpuField, Long> readings : GpuRuns.samples(5, poll -> Map.of(field, value))) {
      samples.add(new GpuSample("1", Duration.ofSeconds(samples.size()).toNanos(), readings));
    }
    try (RunWriter writer = RunWriter.resume(RunFolder.open(run), null, recorded -> {})) {
      writer.keepUnfinished(
          new TrialRecord(
              new TrialId(3, 1, 2, 3),
              Instant.EPOCH,
              5000,
              7000,
              null,
              null,
              ResourceUsage.NONE,
              Map.of(MetricKey.of("speed"), 7.0),
              Map.of(),
              samples,
              List.of()));
      writer.finish(RunState.COMPLETE);
    }
    return run;
  }
}
