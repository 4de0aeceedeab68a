package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The stored run's {@code telemetry.csv} lacks the columns of the newest readings. */
class OlderTelemetryTest {
  private static final Path STORED = Path.of("src/test/resources/format-1/gpu");

  @TempDir Path run;

  @BeforeEach
  void copyTheStoredRun() throws IOException {
    try (Stream<Path> files = Files.list(STORED)) {
      for (Path file : files.toList()) {
        Files.copy(file, run.resolve(file.getFileName()));
      }
    }
  }

  @Test
  void itOpensUnchangedAndTakesNewReadingsWhenItIsResumed() throws IOException {
    List<TrialRecord> trials = trials();
    Path telemetry = run.resolve("telemetry.csv");
    assertThat(telemetry).hasSameBinaryContentAs(STORED.resolve("telemetry.csv"));
    assertThat(trials.stream().flatMap(trial -> trial.telemetry().stream()))
        .hasSize(Files.readAllLines(telemetry).size() - 1);

    List<String> rows = Files.readAllLines(run.resolve("trials.csv"));
    Files.write(run.resolve("trials.csv"), rows.subList(0, rows.size() - 1));
    TrialRecord last = trials.get(trials.size() - 1);
    last.telemetry().add(new GpuSample("1", 7, Map.of(GpuField.NVML_ERROR, 15L)));
    try (RunWriter writer = RunWriter.resume(run, trial -> {})) {
      writer.append(last);
    }
    assertThat(trials()).isEqualTo(trials);
  }

  private List<TrialRecord> trials() {
    List<TrialRecord> trials = new ArrayList<>();
    RunFolder.open(run).forEachTrial(trials::add);
    return trials;
  }
}
