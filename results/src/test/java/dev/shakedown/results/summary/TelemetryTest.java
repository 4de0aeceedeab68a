package dev.shakedown.results.summary;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.Runs;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TelemetryTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "CLOCK_REASONS,0x116,", "CLOCK_REASONS,0x8,THROTTLED", "CLOCK_REASONS,0x20,THROTTLED",
        "CLOCK_REASONS,0x80,THROTTLED",
    "FOREIGN_PROCESSES,1,FOREIGN_PROCESS", "PCIE_GENERATION,3,SLOW_LINK", "PCIE_WIDTH,8,SLOW_LINK",
        "HEARS_XIDS,0,UNWATCHED"
  })
  void eachBadReadingHasItsWarning(GpuField field, long value, ResultWarning.Kind kind) {
    assertThat(warningsOf(Collections.nCopies(3, sample(Map.of(field, value)))))
        .map(ResultWarning::kind)
        .containsExactlyElementsOf(Stream.ofNullable(kind).toList());
  }

  @Test
  void aHardwareSlowdownNeedsTwoSamplesForAWarning() {
    GpuSample slowed = sample(Map.of(GpuField.CLOCK_REASONS, 8L));
    assertThat(warningsOf(List.of(slowed, sample(Map.of())))).isEmpty();
    assertThat(warningsOf(List.of(slowed, sample(Map.of()), slowed))).hasSize(1);
  }

  @Test
  void aLinkThatIsSlowOnlyWhileIdleGetsNoWarning() {
    List<GpuSample> samples =
        new ArrayList<>(
            Collections.nCopies(
                9, sample(Map.of(GpuField.CLOCK_REASONS, 1L, GpuField.PCIE_GENERATION, 1L))));
    assertThat(warningsOf(samples)).isEmpty();
    samples.addAll(Collections.nCopies(3, sample(Map.of())));
    assertThat(warningsOf(samples)).isEmpty();
  }

  /** The card can do x16. A slot that the link exceeds is one that a virtual machine invented. */
  @ParameterizedTest
  @CsvSource({"8, 8,", "8, 4, 'x4, not x8'", "16, 8, 'x8, not x16'", "1, 8, 'x8, not x16'"})
  void aLinkIsSlowOnlyIfItStaysBelowWhatItsSlotAllows(String slot, long width, String text)
      throws IOException {
    Runs runs =
        new Runs()
            .onGpu()
            .withInventory("gpu.0.pcie_slot_max_width", slot)
            .point(1, 1)
            .ok(1)
            .watched(Collections.nCopies(3, sample(Map.of(GpuField.PCIE_WIDTH, width))));

    assertThat(runs.judge(folder).results().get(0).flags())
        .map(warning -> warning.text().replace("found the PCIe link of GPU 0 under load at ", ""))
        .containsExactlyElementsOf(Stream.ofNullable(text).toList());
  }

  @ParameterizedTest
  @CsvSource({"CLOCK_REASONS,FAIL", "FOREIGN_PROCESSES,INCONCLUSIVE"})
  void aBrokenLimitFailsUnlessAForeignProcessSharedTheGpu(GpuField field, Verdict verdict)
      throws IOException {
    Runs runs =
        new Runs()
            .onGpu()
            .point(1, 1)
            .ok(50)
            .watched(List.of(sample(Map.of(field, 8L))))
            .limit("speed", 90.0, null);
    assertThat(runs.judge(folder).verdict()).isEqualTo(verdict);
  }

  @Test
  void aLongRunKeepsFewSamplesButKeepsItsOneThrottledSample() throws IOException {
    List<GpuSample> samples = new ArrayList<>();
    for (long i = 0; i < 5000; i++) {
      long clockReasons = i == 3333 ? 8 : 0;
      samples.add(sample(Map.of(GpuField.SM_MHZ, i, GpuField.CLOCK_REASONS, clockReasons)));
    }
    Runs runs = new Runs().onGpu().point(1, 1).ok(1).watched(samples);
    GpuHistory gpu = runs.judge(folder).gpus().get(0);
    assertThat(gpu.samples()).hasSizeBetween(128, 256);
    assertThat(gpu.throttledSamples()).hasSize(1);
    assertThat(gpu.ranges()).containsEntry(GpuField.SM_MHZ, new GpuHistory.Range(0, 4999));
  }

  @Test
  void samplesStayWithTheirTrialsAndThoseOfAnUnrecordedTrialAreDropped() throws IOException {
    Runs runs =
        new Runs()
            .onGpu()
            .point(1, 3)
            .ok(1)
            .watched(List.of(sample(Map.of()), new GpuSample("0:1", 5, Map.of(GpuField.XID, 43L))))
            .ok(2)
            .ok(3)
            .watched(List.of(sample(Map.of(GpuField.SM_MHZ, 7L))))
            .ending(RunState.RUNNING);
    runs.write(folder);
    Path trials = folder.resolve("trials.csv");
    Files.write(trials, Files.readAllLines(trials).subList(0, 3));
    try (RunWriter writer = RunWriter.resume(RunFolder.open(folder), null, trial -> {})) {
      writer.append(runs.trials().get(2));
    }
    List<List<GpuSample>> read = new ArrayList<>();
    RunFolder.open(folder).forEachTrial(trial -> read.add(trial.telemetry()));
    assertThat(read).isEqualTo(runs.trials().stream().map(TrialRecord::telemetry).toList());
  }

  private static Collection<ResultWarning> warningsOf(List<GpuSample> samples) {
    return ResultWarning.of(samples, Map.of());
  }

  /** Returns a sample of a healthy GPU under load, except for the given readings. */
  private static GpuSample sample(Map<GpuField, Long> changes) {
    Map<GpuField, Long> readings =
        new EnumMap<>(
            Map.of(
                GpuField.HEARS_XIDS,
                1L,
                GpuField.CLOCK_REASONS,
                0L,
                GpuField.PCIE_GENERATION,
                4L,
                GpuField.PCIE_MAX_GENERATION,
                4L,
                GpuField.PCIE_WIDTH,
                16L,
                GpuField.PCIE_MAX_WIDTH,
                16L));
    readings.putAll(changes);
    return new GpuSample("0", 0, readings);
  }
}
