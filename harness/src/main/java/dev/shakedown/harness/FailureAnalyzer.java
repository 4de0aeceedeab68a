package dev.shakedown.harness;

import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.process.FailedProcess;
import org.jspecify.annotations.Nullable;

/** What a scenario has to add once its body is over, however that ended. */
public interface FailureAnalyzer {
  /** Adds nothing. */
  FailureAnalyzer NONE = new FailureAnalyzer() {};

  /** Called before any process is touched. */
  default void freeze() {}

  /** Called once every process has gone. */
  default void tidy() {}

  /** Gives a failed trial a better account. The culprit is null for the body's own finding. */
  default Diagnosis explain(
      Diagnosis plain, @Nullable FailedProcess failedProcess, ProcessTreeSnapshot snapshot) {
    return plain;
  }
}
