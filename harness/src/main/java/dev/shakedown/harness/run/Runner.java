package dev.shakedown.harness.run;

import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.results.model.Plan;
import java.io.IOException;
import java.util.function.Consumer;

/** Runs the trials that a plan still lacks. */
public interface Runner {
  /** Throws {@link BadInput} for a plan that cannot work, before anything is written. */
  default void check(Plan plan, Supervisor supervisor) throws IOException {}

  StopReason run(Supervisor supervisor, Cancellation cancellation, TrialRecorder recorder)
      throws IOException;

  /** Called once the run is reported, while the supervisor is still open. It may tell the user. */
  default void afterReport(Cancellation cancellation, Consumer<String> messages) {}
}
