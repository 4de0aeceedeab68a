package dev.shakedown.harness.nvidia;

import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one run of {@code shakedown-probe} reported.
 *
 * @param fault the crash or hang that ended it, or null if it finished
 */
record ProbeOutput(Map<String, String> values, @Nullable Fault fault) {
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  /**
   * Runs a probe. Whatever the driver does, this returns once one call has taken the stall time.
   */
  static ProbeOutput of(Launch probe, Supervisor supervisor, Duration stall) throws IOException {
    TrialProcesses processes =
        new TrialProcesses(supervisor, new Deadlines(stall, TIMEOUT.plus(stall)), () -> false);
    Child child = processes.start(probe);
    try (processes) {
      child.awaitSuccess();
    } catch (TrialEnded e) {
      if (e.fault().outcome() == Outcome.ERROR) {
        throw new IOException(e.fault().detail(), e);
      }
      return new ProbeOutput(child.values(), e.fault());
    }
    return new ProbeOutput(child.values(), null);
  }

  /** Returns the GPU or device file that its last calls were about, or null if there is none. */
  @Nullable String lastSubject() {
    String subject = values.getOrDefault("asking", "none");
    return subject.equals("none") ? null : subject;
  }

  DriverProbeResult result() {
    DriverProbeResult result = DriverProbeResult.of(values);
    return fault == null ? result : result.endedBy(fault);
  }
}
