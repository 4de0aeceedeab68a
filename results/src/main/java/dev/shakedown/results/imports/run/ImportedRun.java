package dev.shakedown.results.imports.run;

import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.folder.FinishedRun;
import dev.shakedown.results.model.AxisKind;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Plan;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.RunState;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The trials of one run, as an importer finds them. */
public final class ImportedRun {
  private static final int MAX_POINTS = 5000;
  private static final int MAX_REASONS = 20;

  public final Map<String, String> labels = new LinkedHashMap<>();
  public final Map<String, String> host = new LinkedHashMap<>();

  /** Null if its source gives none. */
  public @Nullable Instant started;

  private final Map<String, Kind> scenarios = new LinkedHashMap<>();
  private final Map<PointKey, List<Found>> points = new LinkedHashMap<>();

  private final Map<String, String> caveats = new LinkedHashMap<>();
  private final Set<String> incomplete = new LinkedHashSet<>();

  private record Kind(
      String source,
      Map<String, AxisKind> axes,
      Map<String, Metric> metrics,
      Set<String> latencies) {}

  private record Found(
      Map<MetricKey, Double> metrics,
      Map<String, SparseHistogram> latencies,
      @Nullable Fault fault) {}

  /** A name that is fit for a metric or an axis, whatever its letter case and spacing were. */
  public static String nameOf(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFC)
        .toLowerCase(Locale.ROOT)
        .replaceAll("[^\\p{L}\\p{N}]+", "_")
        .replaceAll("^_|_$", "");
  }

  public void add(String source, PointKey pointKey, Map<Metric, Double> metrics) {
    add(source, pointKey, metrics, Map.of());
  }

  public void add(
      String source,
      PointKey pointKey,
      Map<Metric, Double> metrics,
      Map<String, SparseHistogram> latencies) {
    Kind kind = kindOf(source, pointKey);
    Map<MetricKey, Double> values = new LinkedHashMap<>();
    metrics.forEach(
        (metric, value) -> {
          if (!kind.metrics
              .computeIfAbsent(metric.name(), name -> metric)
              .unit()
              .equals(metric.unit())) {
            throw new BadInputException(
                pointKey.scenario() + " has " + metric.name() + " in two units");
          }
          if (!Double.isFinite(value)) {
            throw new BadInputException(pointKey.format() + " has no number for " + metric.name());
          }
          values.put(MetricKey.of(metric.name()), value);
        });
    kind.latencies.addAll(latencies.keySet());
    trialsOf(pointKey).add(new Found(values, latencies, null));
  }

  /** A trial that failed has no speed. */
  public void addFailed(String source, PointKey pointKey, Fault fault) {
    kindOf(source, pointKey);
    trialsOf(pointKey).add(new Found(Map.of(), Map.of(), fault));
  }

  /** Notes a scenario that began, so that the run shows it even if it gave no result. */
  public void expect(String source, String scenario) {
    kindOf(source, new PointKey(scenario, Map.of()));
  }

  /** Notes, as a sentence, why the run is not whole. Such a run cannot pass. */
  public void incomplete(String why) {
    incomplete.add(Formats.line(why));
  }

  /** The first few sentences that were given to {@link #incomplete}. */
  public List<String> whyIncomplete() {
    return incomplete.stream().limit(MAX_REASONS).toList();
  }

  public void caveat(String scenario, String text) {
    caveats.putIfAbsent(scenario, text);
  }

  public int trials() {
    return points.values().stream().mapToInt(List::size).sum();
  }

  /** A run with no time of its own is given one that keeps its place among the others. */
  public void write(Path folder, int place, String version, List<String> command)
      throws IOException {
    Instant time = started == null ? Instant.EPOCH.plusSeconds(place) : started;
    Map<String, String> inventory = new LinkedHashMap<>(host);
    if (started == null) {
      inventory.put(RunHeader.UNDATED, "true");
    }
    List<String> reasons = whyIncomplete();
    for (int i = 0; i < reasons.size(); i++) {
      inventory.put(RunHeader.INCOMPLETE + (i + 1), reasons.get(i));
    }
    List<Point> planned = new ArrayList<>();
    List<TrialRecord> trials = new ArrayList<>();
    points.forEach(
        (pointKey, found) -> {
          for (int round = 1; round <= found.size(); round++) {
            Found each = found.get(round - 1);
            trials.add(
                new TrialRecord(
                    new TrialId(trials.size() + 1, planned.size(), round, 0),
                    time,
                    0,
                    0,
                    each.fault,
                    null,
                    ResourceUsage.NONE,
                    each.metrics,
                    each.latencies,
                    List.of(),
                    List.of()));
          }
          planned.add(
              new Point(pointKey.scenario(), pointKey.params(), found.size(), true, null, 0, 0));
        });
    planned.addAll(pointsWithoutResult());
    List<ScenarioInfo> infos =
        scenarios.entrySet().stream()
            .map(each -> describe(each.getKey(), each.getValue()))
            .toList();
    FinishedRun.write(
        folder,
        new RunHeader(
            RunHeader.FORMAT,
            version,
            command,
            0,
            labels,
            time.toString(),
            time.toString(),
            RunState.COMPLETE,
            false,
            false,
            inventory,
            new Plan(null, null, infos, planned, List.of(), null),
            List.of()),
        trials);
  }

  private List<Point> pointsWithoutResult() {
    Set<String> without = new LinkedHashSet<>(scenarios.keySet());
    points.keySet().forEach(pointKey -> without.remove(pointKey.scenario()));
    return without.stream()
        .map(name -> new Point(name, Map.of(), 1, false, "its log has no result", 0, 0))
        .toList();
  }

  private Kind kindOf(String source, PointKey pointKey) {
    Kind kind =
        scenarios.computeIfAbsent(
            pointKey.scenario(),
            name ->
                new Kind(
                    source, new LinkedHashMap<>(), new LinkedHashMap<>(), new LinkedHashSet<>()));
    pointKey
        .params()
        .forEach(
            (axis, value) ->
                kind.axes.merge(
                    axis,
                    !value.matches("0|[1-9]\\d{0,14}")
                        ? AxisKind.TEXT
                        : axis.equals("bytes") ? AxisKind.BYTES : AxisKind.COUNT,
                    (one, other) -> one == other ? one : AxisKind.TEXT));
    return kind;
  }

  private List<Found> trialsOf(PointKey pointKey) {
    List<Found> trials = points.computeIfAbsent(pointKey, key -> new ArrayList<>());
    if (points.size() > MAX_POINTS) {
      throw new BadInputException("one run may have at most " + Formats.count(MAX_POINTS, "point"));
    }
    return trials;
  }

  private ScenarioInfo describe(String name, Kind kind) {
    return new ScenarioInfo(
        name,
        "Imported from " + kind.source + ".",
        caveats.get(name),
        kind.axes,
        List.copyOf(kind.metrics.values()),
        kind.latencies.stream().map(latency -> new Latency(latency, latency)).toList(),
        false,
        null);
  }
}
