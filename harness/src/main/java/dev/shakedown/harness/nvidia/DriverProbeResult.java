package dev.shakedown.harness.nvidia;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.shakedown.results.model.Fault;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one of the driver's libraries told its probe, up to any crash or hang.
 *
 * @param detail why the state is not {@code ok}
 * @param failedCalls the error of each call that failed, unless it is among the facts of a GPU
 * @param stub whether the library is only the toolkit's stub, which has no driver behind it
 * @param devices the facts of each device, by the library's own number for it
 * @param onlyGpusFailed whether the state is due only to GPUs whose own facts hold the error
 */
public record DriverProbeResult(
    State state,
    @Nullable String detail,
    List<String> missingSymbols,
    Map<String, String> failedCalls,
    @Nullable String version,
    @Nullable String path,
    @JsonIgnore @Nullable String driver,
    @JsonIgnore boolean emulated,
    @JsonIgnore boolean stub,
    @JsonIgnore Map<String, Map<String, String>> devices,
    @JsonIgnore boolean onlyGpusFailed) {

  /** How the probe went. */
  public enum State {
    OK,
    /** The library is not installed, or has no device to show. */
    ABSENT,
    ERROR,
    CRASHED,
    HUNG;

    public boolean isBroken() {
      return this != OK && this != ABSENT;
    }

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * Reads the values that {@code shakedown-probe} reported. A name such as {@code 0/uuid} belongs
   * to a device.
   */
  public static DriverProbeResult of(Map<String, String> values) {
    Map<String, Map<String, String>> groups = new LinkedHashMap<>();
    values.forEach(
        (key, value) -> {
          String[] parts = key.split("/", 2);
          if (parts.length == 2) {
            groups.computeIfAbsent(parts[0], group -> new LinkedHashMap<>()).put(parts[1], value);
          }
        });
    Map<String, String> missing = Objects.requireNonNullElse(groups.remove("missing"), Map.of());
    Map<String, String> failed = Objects.requireNonNullElse(groups.remove("trouble"), Map.of());
    DriverProbeResult result =
        new DriverProbeResult(
            State.OK,
            null,
            List.copyOf(missing.keySet()),
            failed,
            values.get("version"),
            values.get("library"),
            values.get("driver"),
            values.containsKey("emulated"),
            values.containsKey("stub"),
            groups,
            false);
    if (values.containsKey("error")) {
      return result.withState(State.ERROR, values.get("error"));
    }
    if (values.containsKey("absent")) {
      return result.withState(State.ABSENT, values.get("absent"));
    }
    for (Map<String, String> facts : groups.values()) {
      if (facts.containsKey(Gpu.NVML_ERROR)) {
        return result.with(State.ERROR, facts.get(Gpu.NVML_ERROR), true);
      }
    }
    return result;
  }

  /** Returns whether its version is known, and older than one such as {@code 11.4}. */
  public boolean isOlderThan(String other) {
    return version != null && Arrays.compare(numbersOf(version), numbersOf(other)) < 0;
  }

  /** Returns false if there is no library, or only the toolkit's stub. */
  public boolean isInstalled() {
    return path != null && !stub;
  }

  /** Returns whether it gave its full list of devices, even if it failed on some of them. */
  public boolean listedAllDevices() {
    return state == State.OK || onlyGpusFailed;
  }

  DriverProbeResult endedBy(Fault fault) {
    return withState(stateAfter(fault), fault.detail());
  }

  /** Adds a crash or hang on one GPU, which leaves the answers about the others valid. */
  DriverProbeResult withGpuFault(Fault fault) {
    return with(stateAfter(fault), fault.detail(), onlyGpusFailed);
  }

  DriverProbeResult withDetail(String why) {
    return with(state, why, onlyGpusFailed);
  }

  DriverProbeResult withState(State other, String why) {
    return with(other, why, false);
  }

  private DriverProbeResult with(State other, String why, boolean ofGpus) {
    return new DriverProbeResult(
        other,
        why,
        missingSymbols,
        failedCalls,
        version,
        path,
        driver,
        emulated,
        stub,
        devices,
        ofGpus);
  }

  private static int[] numbersOf(String version) {
    return Stream.of(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
  }

  private static State stateAfter(Fault fault) {
    return switch (fault.outcome()) {
      case CRASHED -> State.CRASHED;
      case HUNG, SLOW -> State.HUNG;
      default -> State.ERROR;
    };
  }
}
