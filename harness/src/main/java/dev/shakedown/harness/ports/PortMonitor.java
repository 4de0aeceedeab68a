package dev.shakedown.harness.ports;

import dev.shakedown.harness.evidence.Diagnosis;
import dev.shakedown.harness.evidence.ProcessTreeSnapshot;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.monitor.TrialMonitor;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.ExhaustedResource;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Puts one trial's processes in their network, records the count of its ports, and recognises a
 * failure that came from running out of ports or descriptors.
 */
public final class PortMonitor implements TrialMonitor {
  private final long beganNs;
  private final PortCounter counter;
  private final boolean ownsCounter;
  private final boolean countsAtEnd;
  private final boolean scenarioExpectsExhaustion;
  private PortEvidence evidence = PortEvidence.NONE;
  private @Nullable Consumer<Outcome> onRunningOut;
  private long portsWanted;

  private PortMonitor(
      PortCounter counter,
      boolean ownsCounter,
      boolean countsAtEnd,
      boolean scenarioExpectsExhaustion) {
    this.beganNs = counter.clock().nanoTime();
    this.counter = counter;
    this.ownsCounter = ownsCounter;
    this.countsAtEnd = countsAtEnd;
    this.scenarioExpectsExhaustion = scenarioExpectsExhaustion;
  }

  /** Makes the monitor of a scenario's trial, whose counter and network end with it. */
  public static PortMonitor forScenario(PortCounter counter, boolean scenarioExpectsExhaustion) {
    return new PortMonitor(counter, true, false, scenarioExpectsExhaustion);
  }

  /**
   * Makes the monitor of a hunt's trial, which shares its counter and network with the others.
   *
   * @param countsAtEnd whether to count once more at the end, so that a short trial has a sample
   */
  public static PortMonitor forHunt(PortCounter counter, boolean countsAtEnd) {
    return new PortMonitor(counter, false, countsAtEnd, false);
  }

  /**
   * From now on, a failure for lack of ports is the exhaustion that the scenario expects, if the
   * range had no room for this many more. The listener is told how the trial ended, such as with a
   * hang, and may still record metrics.
   */
  public void expectPortsToRunOut(long wanted, Consumer<Outcome> listener) {
    portsWanted = wanted;
    onRunningOut = listener;
  }

  @Override
  public Launch configure(Launch launch) {
    return counter.configure(launch);
  }

  @Override
  public Optional<Fault> poll() {
    counter.collect();
    return Optional.empty();
  }

  @Override
  public void onFailure() {
    counter.countNow();
    evidence = counter.evidenceSince(beganNs);
  }

  @Override
  public Optional<Fault> finish(@Nullable Fault failure, Observations observations) {
    if (ownsCounter) {
      counter.close();
    } else if (countsAtEnd && failure == null) {
      counter.countNow();
    }
    observations.addPortSamples(counter.takeSamples());
    return Optional.empty();
  }

  @Override
  public Diagnosis explain(
      Diagnosis diagnosis, TrialProcesses processes, ProcessTreeSnapshot snapshot) {
    Diagnosis explained = evidence.explain(diagnosis, processes.history().failedProcess());
    if (!scenarioExpectsExhaustion || explained.fault().outcome() != Outcome.EXHAUSTED) {
      return explained;
    }
    if (onRunningOut != null
        && explained.fault().ranOutOf(ExhaustedResource.PORTS)
        && evidence.hadNoRoomFor(portsWanted)) {
      onRunningOut.accept(diagnosis.fault().outcome());
      return explained;
    }
    // Something else ran out, which must not pass for the exhaustion that the scenario expects.
    return explained.withFault(diagnosis.fault());
  }

  @Override
  public void close() {
    if (ownsCounter) {
      counter.close();
    }
  }
}
