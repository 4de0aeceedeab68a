package dev.shakedown.results.folder;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A run's {@code unfinished} folder, which has one JSON file for each trial that was stopped before
 * it had an outcome. Such a trial does not count, and a resumed run repeats it. What its GPUs
 * reported is still evidence against them.
 */
final class UnfinishedTrials {
  static final String FOLDER = "unfinished";

  private record StoredTrial(
      int trial,
      int point,
      int round,
      long seed,
      String started,
      long durationNs,
      long runElapsedNs,
      Map<String, Double> metrics,
      List<StoredSample> telemetry) {}

  /** The readings have the names of the columns of {@code telemetry.csv}. */
  private record StoredSample(String gpu, long atNs, Map<String, Long> readings) {}

  private UnfinishedTrials() {}

  static void add(Path run, TrialRecord trial) throws IOException {
    Path folder = Files.createDirectories(run.resolve(FOLDER));
    int number = numbersIn(folder).max().orElse(0) + 1;
    AtomicFile.write(fileOf(folder, number), Json.write(store(trial)));
  }

  /** Returns them in the order in which they ended. */
  static List<TrialRecord> read(Path run, Plan plan) {
    Path folder = run.resolve(FOLDER);
    List<TrialRecord> trials = new ArrayList<>();
    for (int number : numbersIn(folder).sorted().toArray()) {
      Path file = fileOf(folder, number);
      try {
        StoredTrial stored = Json.mapper().readValue(file.toFile(), StoredTrial.class);
        Objects.checkIndex(stored.point(), plan.points().size());
        trials.add(restore(stored));
      } catch (IOException | RuntimeException e) {
        throw new BadInputException(file + " is damaged; remove it to open the run without it", e);
      }
    }
    return trials;
  }

  private static IntStream numbersIn(Path folder) {
    return Stream.ofNullable(folder.toFile().list())
        .flatMap(Stream::of)
        .filter(name -> name.matches("[1-9]\\d{0,8}\\.json"))
        .mapToInt(name -> Integer.parseInt(name.replace(".json", "")));
  }

  private static Path fileOf(Path folder, int number) {
    return folder.resolve(number + ".json");
  }

  private static StoredTrial store(TrialRecord trial) {
    Map<String, Double> metrics = new LinkedHashMap<>();
    trial.metrics().forEach((key, value) -> metrics.put(key.toString(), value));
    List<StoredSample> samples = new ArrayList<>();
    for (GpuSample sample : trial.telemetry()) {
      Map<String, Long> readings = new LinkedHashMap<>();
      sample.readings().forEach((field, value) -> readings.put(field.toString(), value));
      samples.add(new StoredSample(sample.gpu(), sample.atNs(), readings));
    }
    return new StoredTrial(
        trial.number(),
        trial.point(),
        trial.id().round(),
        trial.id().seed(),
        trial.started().toString(),
        trial.durationNs(),
        trial.runElapsedNs(),
        metrics,
        samples);
  }

  private static TrialRecord restore(StoredTrial stored) {
    Map<MetricKey, Double> metrics = new LinkedHashMap<>();
    stored
        .metrics()
        .forEach((key, value) -> metrics.put(MetricKey.parse(key), requireNonNull(value)));
    List<GpuSample> samples = new ArrayList<>();
    for (StoredSample sample : stored.telemetry()) {
      Map<GpuField, Long> readings = new EnumMap<>(GpuField.class);
      for (GpuField field : GpuField.values()) {
        Long value = sample.readings().get(field.toString());
        if (value != null) {
          readings.put(field, value);
        }
      }
      samples.add(new GpuSample(requireNonNull(sample.gpu()), sample.atNs(), readings));
    }
    return new TrialRecord(
        new TrialId(stored.trial(), stored.point(), stored.round(), stored.seed()),
        Instant.parse(stored.started()),
        stored.durationNs(),
        stored.runElapsedNs(),
        null,
        null,
        ResourceUsage.NONE,
        metrics,
        Map.of(),
        samples,
        List.of());
  }
}
