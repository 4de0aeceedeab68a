package dev.shakedown.harness;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.StopMethod;
import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.evidence.SharedMemoryFiles;
import dev.shakedown.harness.evidence.Timeline;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.nvidia.mps.Mps;
import dev.shakedown.harness.ports.PortEvidence;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.TimelineEntry;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.ExhaustedResource;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ScenarioInfo;
import dev.shakedown.results.model.SparseHistogram;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Takes one trial from its surroundings and its body to its evidence and its {@link TrialResult}.
 */
final class TrialExecutor {
  private final Scenario scenario;
  private final ScenarioInfo info;
  private final Params params;
  private final TrialEnvironment environment;
  private final ProcessInspector inspector;
  private final Cancellation cancellation;
  private final TrialProcesses processes;
  private final Map<String, String> evidence = new LinkedHashMap<>();
  private final List<TimelineEntry> ofRecovery = new ArrayList<>();
  private final long began = System.nanoTime();
  private ProcessTreeSnapshot snapshot = ProcessTreeSnapshot.NONE;
  private PortEvidence ports = PortEvidence.NONE;
  private FailureAnalyzer analyzer = FailureAnalyzer.NONE;

  TrialExecutor(
      Scenario scenario,
      Params params,
      TrialEnvironment environment,
      TrialProcesses processes,
      ProcessInspector inspector,
      Cancellation cancellation) {
    this.scenario = scenario;
    this.info = scenario.spec().info();
    this.params = params;
    this.environment = environment;
    this.processes = processes;
    this.inspector = inspector;
    this.cancellation = cancellation;
  }

  /** Empty if it was interrupted, and so shows nothing. */
  Optional<TrialResult> run(long seed) throws IOException {
    Trial trial = new Trial(info, params, seed, processes, environment);
    Mps mps = environment.mps;
    try (processes) {
      boolean performed = perform(trial, mps);
      analyzer = trial.aftermath();
      analyzer.freeze();
      if (!performed) {
        return Optional.empty();
      }
      if (!wentAsExpected()) {
        List<ProcessHandle> keepers = processes.freeze();
        lookAtPorts();
        snapshot = inspector.inspect(keepers, processes.folder());
        evidence.put("mps.txt", mps == null ? "" : mps.examine(inspector));
      }
    } finally {
      analyzer.tidy();
      SharedMemoryFiles.remove(snapshot.segments());
    }
    // Cleaning up after a fault may kill clients too.
    boolean killedClients =
        !wentAsExpected() || StopMethod.cutsOff(params) || scenario.spec().isDisruptive(params);
    boolean mpsInDoubt = mps != null && couldBeAWedge();
    stop(mps);
    Optional<Duration> recovery =
        mps != null && mpsInDoubt ? environment.recover(mps, ofRecovery) : Optional.empty();
    environment.telemetry.finish();
    Optional<Fault> ofGpu = environment.telemetry.fault(killedClients);
    ofGpu.ifPresent(processes::fail);
    if (cancellation.explains(processes)
        || (!wentAsExpected()
            && Cancellation.doubtsUntil(processes).stream().anyMatch(cancellation::happensBy))) {
      return Optional.empty();
    }
    if (wentAsExpected()) {
      requireMetrics(trial);
    }
    StopReason halt =
        processes.hasSurvivors() || environment.hasSurvivors()
            ? StopReason.SURVIVOR
            : mpsInDoubt && recovery.isEmpty() && !cancellation.happened()
                ? StopReason.WEDGED
                : null;
    environment.ports.close();
    return Optional.of(
        wentAsExpected()
            ? measured(trial, processes.fault(), Map.of(), halt)
            : failure(trial, ofGpu, recovery, halt));
  }

  private void lookAtPorts() {
    environment.ports.look();
    ports = environment.ports.evidenceSince(began);
  }

  private TrialResult measured(
      Trial trial, @Nullable Fault expected, Map<String, String> files, @Nullable StopReason halt) {
    return new TrialResult(
        expected,
        processes.usage(),
        trial.metrics(),
        trial.latencies(),
        files,
        environment.telemetry.samples(),
        environment.ports.take(),
        halt);
  }

  /** False if it was interrupted. */
  private boolean perform(Trial trial, @Nullable Mps mps) {
    if (environment.earlyFault != null) {
      processes.fail(environment.earlyFault);
      return true;
    }
    try {
      if (mps != null) {
        mps.restart();
      }
      scenario.run(trial);
    } catch (TrialEnded e) {
      processes.fail(e.fault());
    } catch (CancellationException e) {
      return false;
    } catch (RuntimeException | AssertionError | LinkageError bug) {
      processes.fail(Fault.of(Outcome.ERROR, bug.toString()));
      StringWriter stack = new StringWriter();
      bug.printStackTrace(new PrintWriter(stack));
      evidence.put("shakedown.txt", stack.toString());
    }
    return true;
  }

  /** That a daemon will not quit is a fault of its own only if the trial has shown no other. */
  private void stop(@Nullable Mps mps) {
    try {
      if (mps != null) {
        mps.stop();
      }
    } catch (TrialEnded e) {
      if (wentAsExpected()) {
        processes.replaceFault(e.fault());
      }
    }
  }

  private TrialResult failure(
      Trial trial, Optional<Fault> ofGpu, Optional<Duration> recovery, @Nullable StopReason halt) {
    Diagnosis plain =
        analyzer.explain(
            Diagnosis.of(requireNonNull(processes.fault()), processes, snapshot),
            processes.culprit(),
            snapshot);
    Diagnosis diagnosis = ports.explain(plain, processes.culprit());
    if (info.expects(diagnosis.fault().outcome())) {
      if (diagnosis.fault().ranOutOf(ExhaustedResource.PORTS)
          && trial.takesAsExpected(ports, plain.fault().outcome())) {
        return measured(trial, diagnosis.fault(), diagnosis.files(), halt);
      }
      // It is some other shortage than the one that the scenario expects, and must not pass for
      // that.
      diagnosis = new Diagnosis(plain.fault(), diagnosis.files());
    }
    Map<String, String> files = new LinkedHashMap<>(diagnosis.files());
    files.putAll(evidence);
    files.put("telemetry.txt", environment.telemetry.transcript());
    List<TimelineEntry> moments = new ArrayList<>(processes.moments());
    moments.addAll(ofRecovery);
    if (environment.mps != null) {
      files.putAll(environment.mps.logs());
      moments.addAll(environment.mps.moments());
    }
    moments.addAll(environment.telemetry.moments());
    files.put(
        RunFolder.TIMELINE_FILE,
        environment.hasGpu() ? Timeline.print(moments, processes.faultAt()) : "");
    files.values().removeIf(String::isEmpty);
    Fault fault =
        withBystanders(ofGpu.map(diagnosis.fault()::withAccompanying).orElse(diagnosis.fault()));
    if (halt == StopReason.WEDGED) {
      fault = fault.withNote("MPS did not recover");
    }
    return new TrialResult(
        fault,
        processes.usage(),
        Map.of(),
        recovery
            .map(time -> Map.of(Latency.RECOVERY.name(), SparseHistogram.of(time)))
            .orElse(Map.of()),
        files,
        environment.telemetry.samples(),
        environment.ports.take(),
        halt);
  }

  /** On the CPU, one client's fate says nothing of another's. */
  private Fault withBystanders(Fault fault) {
    return environment.hasGpu()
        ? fault.withBystanders(processes.fatesOf(Clients.BYSTANDER))
        : fault;
  }

  /** After a client was cut off, a wedged GPU may give errors as well as hang. */
  private boolean couldBeAWedge() {
    Fault fault = processes.fault();
    return fault != null
        && (fault.outcome() == Outcome.HUNG
            || (scenario.spec().isDisruptive(params)
                && (fault.outcome() == Outcome.FAILED || fault.outcome() == Outcome.CRASHED)));
  }

  private boolean wentAsExpected() {
    Fault fault = processes.fault();
    return fault == null || info.expects(fault.outcome());
  }

  private void requireMetrics(Trial trial) {
    scenario.spec().requiredMetrics().stream()
        .filter(metric -> !trial.metrics().containsKey(metric.name()))
        .forEach(
            metric ->
                processes.fail(
                    Fault.of(Outcome.ERROR, "the scenario did not record " + metric.name())));
  }
}
