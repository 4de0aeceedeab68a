package dev.shakedown.results.digest;

import dev.shakedown.results.finding.Finding;
import dev.shakedown.results.model.HuntSpec;
import dev.shakedown.results.model.Point;
import dev.shakedown.results.model.RunHeader;
import dev.shakedown.results.model.Subject;
import dev.shakedown.results.summary.Calibration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A scenario at one point. Results match across runs and nodes by this. */
public record PointKey(String scenario, Map<String, String> params) {
  /** Such as {@code msg.pingpong transport=shm bytes=8}. */
  public String format() {
    return (scenario + " " + Point.format(params)).strip();
  }

  /** Its figures describe the harness and the moment, so no verdict weighs them or misses them. */
  public boolean isCalibration() {
    return scenario.equals(Calibration.SCENARIO);
  }

  public PointKey without(String axis) {
    Map<String, String> fewer = new LinkedHashMap<>(params);
    fewer.remove(axis);
    return new PointKey(scenario, fewer);
  }

  /** The part of its node that a finding about it names. */
  public String part() {
    String gpu = params.get(RunHeader.GPU);
    return gpu == null || scenario.equals(HuntSpec.SCENARIO)
        ? Finding.WHOLE_NODE
        : Finding.gpuSubject(gpu);
  }

  /** The same for a finding about a metric, which may have a subject of its own. */
  public String part(@Nullable Subject ofMetric) {
    return ofMetric == null ? part() : ofMetric.toString();
  }
}
