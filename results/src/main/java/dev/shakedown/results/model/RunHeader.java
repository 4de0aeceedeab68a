package dev.shakedown.results.model;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The contents of {@code run.json}.
 *
 * @param started ISO 8601 in UTC; so is {@code ended}
 * @param host the inventory, by dotted names such as {@code cpu.model}
 */
public record RunHeader(
    int format,
    String version,
    List<String> command,
    long seed,
    Map<String, String> labels,
    String started,
    @Nullable String ended,
    RunState state,
    boolean emulated,
    Map<String, String> host,
    Plan plan) {
  public static final int FORMAT = 1;

  /** Small enough that JSON readers which use doubles keep every digit. */
  public static final long LARGEST_SEED = 0xFFFF_FFFFL;

  /** The inventory's entry for the host's name. */
  public static final String HOST_NAME = "host.name";

  public String hostName() {
    return host.getOrDefault(HOST_NAME, "unknown");
  }

  public RunHeader in(RunState next, @Nullable String endedAt) {
    return new RunHeader(
        format, version, command, seed, labels, started, endedAt, next, emulated, host, plan);
  }
}
