package dev.shakedown.harness.client;

import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.monitor.TrialMonitor;
import dev.shakedown.harness.process.TrialProcesses;

/** Adds to the fault of a GPU trial what became of the clients that were left alone. */
public final class BystanderMonitor implements TrialMonitor {
  @Override
  public Diagnosis explain(
      Diagnosis diagnosis, TrialProcesses processes, ProcessTreeSnapshot snapshot) {
    return diagnosis.withFault(
        diagnosis.fault().withBystanders(processes.history().endingsOf(Clients.BYSTANDER)));
  }
}
