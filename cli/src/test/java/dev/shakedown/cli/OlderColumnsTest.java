package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.fleet.HuntMerger;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.summary.Summary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Resumes and merges stored runs, whose files lack the newest columns. */
class OlderColumnsTest {
  private static final Path STORED = Path.of("src/test/resources/format-1");

  @TempDir Path run;

  @Test
  void aGpuRunOpensUnchangedAndTakesNewFieldsWhenItIsResumed() throws IOException {
    copy(STORED.resolve("gpu"), run);
    List<TrialRecord> trials = trials();
    Path telemetry = run.resolve("telemetry.csv");
    assertThat(telemetry).hasSameBinaryContentAs(STORED.resolve("gpu/telemetry.csv"));
    assertThat(trials.stream().flatMap(trial -> trial.telemetry().stream()))
        .hasSize(Files.readAllLines(telemetry).size() - 1);

    List<String> rows = Files.readAllLines(run.resolve("trials.csv"));
    Files.write(run.resolve("trials.csv"), rows.subList(0, rows.size() - 1));
    TrialRecord last = trials.get(trials.size() - 1);
    last.telemetry().add(new GpuSample("1", 7, Map.of(GpuField.ENERGY_MJ, 15L)));
    try (RunWriter writer = RunWriter.resume(RunFolder.open(run), null, trial -> {})) {
      writer.append(last);
    }
    assertThat(trials()).isEqualTo(trials);
  }

  @Test
  void theHuntsOfAFleetMergeWithoutLosingATrial() throws IOException {
    FleetFolder fleet = new FleetFolder(run);
    List<String> nodes = List.of("n1", "n2");
    for (String node : nodes) {
      copy(STORED.resolve("hunt"), fleet.runOf(node));
    }
    Summary ofOneNode = Summary.of(RunFolder.open(fleet.runOf("n1")));
    Summary merged =
        Summary.of(HuntMerger.merge(fleet, ofOneNode.header(), nodes, Map.of(), Map.of()));
    assertThat(merged.trials()).isEqualTo(2 * ofOneNode.trials());
    assertThat(failuresOf(merged, 1)).isNotEmpty().isEqualTo(failuresOf(ofOneNode, 2));
  }

  @Test
  void aNodeWhoseTelemetryIsDamagedDoesNotKeepTheOthersFromTheReport() throws IOException {
    FleetFolder fleet = new FleetFolder(run);
    List<String> nodes = List.of("n1", "n2");
    for (String node : nodes) {
      copy(STORED.resolve("hunt"), fleet.runOf(node));
    }
    Files.writeString(fleet.runOf("n2").resolve("telemetry.csv"), "not,a,heading\n");
    Summary ofOneNode = Summary.of(RunFolder.open(fleet.runOf("n1")));

    Summary merged =
        Summary.of(HuntMerger.merge(fleet, ofOneNode.header(), nodes, Map.of(), Map.of()));

    assertThat(merged.trials()).isEqualTo(ofOneNode.trials());
    assertThat(merged.notChecked())
        .filteredOn(item -> item.required() && "n2".equals(item.node()))
        .anySatisfy(item -> assertThat(item.why()).contains("telemetry.csv"));
  }

  private static List<String> failuresOf(Summary summary, int factor) {
    return summary.results().stream()
        .flatMap(result -> result.signatures().stream())
        .map(group -> factor * group.count() + " " + group.text())
        .toList();
  }

  private static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> files = Files.list(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(file.getFileName()));
      }
    }
  }

  private List<TrialRecord> trials() {
    List<TrialRecord> trials = new ArrayList<>();
    RunFolder.open(run).forEachTrial(trials::add);
    return trials;
  }
}
