package dev.shakedown.harness;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.evidence.SharedMemoryFiles;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.ports.PortEvidence;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.GpuSample;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.PortSample;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.SparseHistogram;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What came of one trial.
 *
 * @param fault null if all went well
 * @param metrics empty after an unexpected outcome, since a wrong answer has no speed; so are
 *     {@code latencies}, but for the time that MPS took to recover
 * @param evidence files by name; mostly empty after an expected outcome
 * @param halt why no further trial may run; null if one may
 */
public record TrialResult(
    @Nullable Fault fault,
    ResourceUsage usage,
    Map<String, Double> metrics,
    Map<String, SparseHistogram> latencies,
    Map<String, String> evidence,
    List<GpuSample> telemetry,
    List<PortSample> ports,
    @Nullable StopReason halt) {

  /** Runs a scenario's body and cleans up. Empty if it was interrupted, and so shows nothing. */
  public static Optional<TrialResult> run(
      Scenario scenario,
      Params params,
      long seed,
      Deadlines deadlines,
      Supervisor supervisor,
      Cancellation cancellation)
      throws IOException {
    try (TrialEnvironment environment =
        new TrialEnvironment(scenario.spec(), params, deadlines, supervisor, cancellation)) {
      TrialProcesses processes = new TrialProcesses(supervisor, deadlines, cancellation::happened);
      return new TrialExecutor(
              scenario,
              params,
              environment,
              processes,
              new ProcessInspector(supervisor, cancellation),
              cancellation)
          .run(seed);
    }
  }

  /** The crew must have a fault. */
  public static TrialResult failed(
      TrialProcesses processes,
      ProcessTreeSnapshot snapshot,
      PortEvidence ports,
      List<PortSample> samples) {
    SharedMemoryFiles.remove(snapshot.segments());
    Diagnosis diagnosis =
        ports.explain(
            Diagnosis.of(requireNonNull(processes.fault()), processes, snapshot),
            processes.culprit());
    return new TrialResult(
        diagnosis.fault(),
        processes.usage(),
        Map.of(),
        Map.of(),
        diagnosis.files(),
        List.of(),
        samples,
        processes.hasSurvivors() ? StopReason.SURVIVOR : null);
  }

  public Outcome outcome() {
    return fault == null ? Outcome.OK : fault.outcome();
  }

  /** Whether a process outlived SIGKILL. */
  public boolean survivors() {
    return halt == StopReason.SURVIVOR;
  }
}
