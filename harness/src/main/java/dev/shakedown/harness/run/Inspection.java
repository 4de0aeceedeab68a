package dev.shakedown.harness.run;

import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import java.util.Map;

/**
 * The evidence that was taken from a failed trial while its processes were still alive.
 *
 * @param files the text of the monitors' evidence files, by name
 */
public record Inspection(ProcessTreeSnapshot snapshot, Map<String, String> files) {
  /** The trial did not fail, or its processes had already gone. */
  public static final Inspection NONE = new Inspection(ProcessTreeSnapshot.NONE, Map.of());
}
