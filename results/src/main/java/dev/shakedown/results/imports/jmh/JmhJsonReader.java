package dev.shakedown.results.imports.jmh;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.digest.PointKey;
import dev.shakedown.results.folder.Json;
import dev.shakedown.results.imports.run.ImportedRun;
import dev.shakedown.results.model.SparseHistogram;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.HdrHistogram.Histogram;

/**
 * JMH's JSON. Each fork is a trial, since JMH's own error pools iterations, which are not
 * independent.
 */
public final class JmhJsonReader {
  private JmhJsonReader() {}

  public static boolean recognises(String text) {
    return text.stripLeading().matches("(?s)\\[\\s*[{\\]].*|\\{.*");
  }

  public static void read(String file, String text, ImportedRun run) {
    JsonNode results;
    try {
      results =
          Json.mapper()
              .reader()
              .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .readTree(text);
    } catch (JsonProcessingException e) {
      throw new BadInputException(
          "it is not whole JSON"
              + (e.getLocation() == null ? "" : ", at line " + e.getLocation().getLineNr())
              + ": "
              + Formats.line(e.getOriginalMessage()),
          e);
    }
    if (!results.isArray()) {
      throw new BadInputException("it is JSON, but not the list that JMH writes with -rf json");
    }
    for (JsonNode result : results) {
      if (!result.path("benchmark").isTextual() || !result.path("primaryMetric").isObject()) {
        throw new BadInputException(
            "it is JSON, but an entry lacks JMH's benchmark or primaryMetric");
      }
      readResult(file, result, run);
    }
  }

  /** A benchmark's point, which is the same in all of JMH's formats. */
  static PointKey subjectOf(
      String benchmark, String mode, String threads, Map<String, String> own) {
    Map<String, String> params = new LinkedHashMap<>(Map.of("mode", mode));
    params.put("threads", threads);
    own.forEach(
        (name, value) -> params.put(params.containsKey(name) ? "param_" + name : name, value));
    return new PointKey(benchmark, params);
  }

  private static void readResult(String file, JsonNode result, ImportedRun run) {
    Map<String, String> params = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> param : result.path("params").properties()) {
      String name = ImportedRun.nameOf(param.getKey());
      params.put(params.containsKey(name) ? "param_" + name : name, param.getValue().asText());
    }
    PointKey pointKey =
        subjectOf(
            result.get("benchmark").asText(),
            result.path("mode").asText(),
            result.path("threads").asText("1"),
            params);
    Optional.ofNullable(result.get("jdkVersion"))
        .ifPresent(version -> run.host.put("jvm.version", version.asText()));

    JsonNode metric = result.get("primaryMetric");
    JmhUnit unit = JmhUnit.of(metric.path("scoreUnit").asText(), pointKey.scenario());
    JsonNode forks =
        metric.has("rawDataHistogram") ? metric.get("rawDataHistogram") : metric.path("rawData");
    if (forks.isEmpty()) {
      throw new BadInputException(pointKey.scenario() + " has no rawData");
    }
    int planned = result.path("forks").asInt();
    if (forks.size() < planned) {
      run.incomplete(
          file
              + ": "
              + pointKey.format()
              + " has only "
              + forks.size()
              + " of its "
              + planned
              + " forks.");
    }
    for (JsonNode fork : forks) {
      if (metric.has("rawDataHistogram")) {
        Histogram samples = samplesOf(fork, unit.nanos(), pointKey);
        run.add(
            "JMH",
            pointKey,
            Map.of(JmhUnit.TIME, samples.getMean()),
            Map.of("sample", SparseHistogram.of(samples)));
      } else {
        double mean =
            fork.valueStream()
                .mapToDouble(score -> score.isNumber() ? score.asDouble() : Double.NaN)
                .average()
                .orElse(Double.NaN);
        run.add("JMH", pointKey, unit.figure(mean));
      }
    }
  }

  private static Histogram samplesOf(JsonNode fork, double nanos, PointKey pointKey) {
    Histogram samples = new Histogram(3);
    fork.valueStream()
        .flatMap(JsonNode::valueStream)
        .forEach(
            pair -> {
              double time = pair.path(0).asDouble(-1) * nanos;
              if (!(time >= 0 && time < 1e15) || pair.path(1).asInt(-1) < 0) {
                throw new BadInputException(
                    pointKey.scenario() + " has a sample that is not a time and a count");
              }
              samples.recordValueWithCount(Math.round(time), pair.get(1).asInt());
            });
    if (samples.getTotalCount() == 0) {
      throw new BadInputException(pointKey.scenario() + " has a fork with no samples");
    }
    return samples;
  }
}
