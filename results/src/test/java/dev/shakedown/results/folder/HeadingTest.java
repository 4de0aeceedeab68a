package dev.shakedown.results.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.Runs;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.LoadSample;
import dev.shakedown.results.model.PortField;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs whose files have other columns than this version writes. */
class HeadingTest {
  private static final LoadSample LOAD = new LoadSample(9, 4, 3, 2, 1, 100, 0, Instant.EPOCH);
  private static final List<String> CSV_FILES =
      List.of("trials.csv", "metrics.csv", "telemetry.csv", "ports.csv", "load.csv");

  @TempDir Path folder;

  private final Runs runs = new Runs().onGpu().point(1, 3).ending(RunState.RUNNING);

  @BeforeEach
  void writeARunWithEveryFile() throws IOException {
    for (long trial = 1; trial <= 3; trial++) {
      runs.ok(100.0 * trial)
          .watched(List.of(new GpuSample("0", trial, Map.of(GpuField.SM_MHZ, 1000 + trial))))
          .counted("probe", Map.of(PortField.IN_USE, trial));
    }
    runs.write(folder);
    LoadFile.openToAppend(folder).append(LOAD);
  }

  @Test
  void columnsMayStandInAnyOrderAndUnknownOnesArePassedOver() throws IOException {
    for (String file : CSV_FILES) {
      editRows(file, Collections::reverse);
      editRows(file, cells -> cells.add(1, "later"));
    }
    assertThat(storedTrials()).isEqualTo(runs.trials());
    assertThat(LoadFile.samplesOf(RunFolder.open(folder))).containsExactly(LOAD);
  }

  @Test
  void aMissingOptionalColumnReadsAsAbsent() throws IOException {
    removeColumn("telemetry.csv", "sm_mhz");
    assertThat(storedTrials().get(0).telemetry()).containsExactly(new GpuSample("0", 1, Map.of()));
  }

  @ParameterizedTest
  @CsvSource({
    "trials.csv,outcome",
    "metrics.csv,value",
    "telemetry.csv,gpu",
    "ports.csv,row",
    "load.csv,cpus"
  })
  void aMissingRequiredColumnIsNamed(String file, String column) throws IOException {
    removeColumn(file, column);
    assertThatThrownBy(
            () -> {
              storedTrials();
              LoadFile.samplesOf(RunFolder.open(folder));
            })
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(file + ", line 1 is damaged: its heading lacks the column " + column);
  }

  @Test
  void aRepeatedColumnIsDamage() throws IOException {
    editRows("metrics.csv", cells -> cells.add(cells.get(4)));
    assertThatThrownBy(this::storedTrials).hasMessageContaining("has the column value twice");
  }

  /** A kill during a resumption leaves the columns added to some of the files only. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4})
  void resumingAddsMissingColumnsAndKeepsUnknownOnes(int filesAlreadyDone) throws IOException {
    Path trials = RecordFile.TRIALS.in(folder);
    Files.write(trials, Files.readAllLines(trials).subList(0, 3));
    removeColumn("trials.csv", "params");
    removeColumn("metrics.csv", "unit");
    removeColumn("telemetry.csv", "xid");
    removeColumn("ports.csv", "trial");
    for (String file : CSV_FILES) {
      editRows(file, cells -> cells.add(0, "later"));
    }
    for (RecordFile file :
        Stream.of(RecordFile.values()).filter(RecordFile::isCsv).limit(filesAlreadyDone).toList()) {
      AppendableFile.addMissingColumns(file.in(folder), file.heading);
    }
    assertThat(storedTrials()).isEqualTo(runs.trials().subList(0, 2));

    TrialRecord last = runs.trials().get(2);
    last.telemetry().add(new GpuSample("0", 9, Map.of(GpuField.XID, 79L)));
    try (RunWriter writer = RunWriter.resume(RunFolder.open(folder), null, trial -> {})) {
      writer.append(last);
    }
    LoadFile.openToAppend(folder).append(LOAD);

    assertThat(storedTrials()).isEqualTo(runs.trials());
    assertThat(LoadFile.samplesOf(RunFolder.open(folder))).containsExactly(LOAD, LOAD);
    for (String file : CSV_FILES) {
      assertThat(Files.readAllLines(folder.resolve(file)).get(1)).startsWith("later,");
    }
  }

  private void removeColumn(String file, String column) throws IOException {
    int position = Csv.cells(Files.readAllLines(folder.resolve(file)).get(0)).indexOf(column);
    editRows(file, cells -> cells.remove(position));
  }

  private void editRows(String file, Consumer<List<String>> edit) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String line : Files.readAllLines(folder.resolve(file))) {
      List<String> cells = new ArrayList<>(Csv.cells(line));
      edit.accept(cells);
      text.append(Csv.row(cells.toArray()));
    }
    Files.writeString(folder.resolve(file), text);
  }

  private List<TrialRecord> storedTrials() {
    List<TrialRecord> trials = new ArrayList<>();
    RunFolder.open(folder).forEachTrial(trials::add);
    return trials;
  }
}
