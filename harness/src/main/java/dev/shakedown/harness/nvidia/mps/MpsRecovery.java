package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.monitor.StopReason;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.results.model.Latency;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;

/** Restarts MPS after a hang, and times how long it is until a small client works again. */
public final class MpsRecovery {
  private static final int MAX_RESTARTS = 2;

  private final Launch probe;

  private final Deadlines deadlines;
  private final Supervisor supervisor;
  private final Cancellation cancellation;

  public MpsRecovery(
      Sharing sharing, Deadlines deadlines, Supervisor supervisor, Cancellation cancellation) {
    this.probe = new Clients(sharing, 1).probe("recovery probe");
    this.deadlines = deadlines;
    this.supervisor = supervisor;
    this.cancellation = cancellation;
  }

  /**
   * Records the time to recovery, or stops the run. The site's daemon is only probed, never
   * restarted. Returns false if MPS is still stuck.
   */
  boolean recover(Mps mps, UnaryOperator<Launch> underMps, Observations observations) {
    long beganNs = supervisor.clock().nanoTime();
    int attempts = mps.isSite() ? 1 : MAX_RESTARTS;
    for (int attempt = 0; attempt < attempts && !cancellation.isRequested(); attempt++) {
      OptionalLong answeredNs = restartAndProbe(mps, underMps, observations);
      if (answeredNs.isPresent()) {
        observations.addLatency(
            Latency.RECOVERY, Duration.ofNanos(answeredNs.getAsLong() - beganNs));
        return true;
      }
    }
    if (cancellation.isRequested()) {
      return true;
    }
    observations.stopRun(StopReason.WEDGED);
    return false;
  }

  /** Returns the time of the probe's first right answer, or empty if it gave none. */
  private OptionalLong restartAndProbe(
      Mps mps, UnaryOperator<Launch> underMps, Observations observations) {
    TrialProcesses processes;
    try {
      processes = new TrialProcesses(supervisor, deadlines, cancellation::isRequested);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    try (mps;
        processes) {
      mps.restart();
      Child client = processes.start(underMps.apply(probe)).awaitSuccess();
      return OptionalLong.of(Clients.firstResultAt(client));
    } catch (TrialEnded e) {
      processes.fail(e.fault());
      return OptionalLong.empty();
    } catch (CancellationException e) {
      return OptionalLong.empty();
    } finally {
      observations.addToTimeline(processes.history().timeline());
    }
  }
}
