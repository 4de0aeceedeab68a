package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.fork.JmhTrial;
import dev.shakedown.bench.jmh.LifecycleBenchmark;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.StopMethod;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.mps.ClientStopper;
import dev.shakedown.harness.nvidia.mps.MpsMonitor;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.results.model.Latency;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** How long a client takes to come and to go, which is what a short job pays for sharing. */
@AutoService(Scenario.class)
public final class ClientLifecycle implements Scenario {
  private static final Axis<StopMethod> STOP =
      StopMethod.AXIS.byDefault(StopMethod.EXIT, StopMethod.SIGINT, StopMethod.SIGKILL);
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(256);
  private static final Axis<Integer> SHOTS =
      Axis.count("shots", "timings of each kind in a trial", 1, 100_000).byDefault(40);
  private static final String COLD = "cold";
  private static final Axis<String> SERVER =
      Axis.choice(
          "server", "under a private MPS, whether a start finds a server running", "warm", COLD);
  private static final Latency START = new Latency("start", "start to first result");
  private static final Latency EXIT = new Latency("exit", "signal to exit");

  @Override
  public Spec spec() {
    return Spec.named(
            "client.lifecycle",
            "Times a client from its start to its first result, from a signal to its exit, and"
                + " through a restart.")
        .benchmark()
        .requirements("a GPU unless sharing=cpu; MPS for sharing=mps or mps-site")
        .axes(Sharing.AXIS)
        .onGpu(params -> GpuUse.ofClients(params, 1))
        .axisWhen(SERVER, "with sharing=mps", params -> params.value(Sharing.AXIS) == Sharing.MPS)
        .axes(STOP, BODIES, SHOTS)
        .invalidWhen(Clients::stopMismatch)
        .needs(ClientStopper::skipReason)
        .latencies(START, EXIT, Clients.RESTART)
        .deadlines(ClientLifecycle::deadlines);
  }

  @Override
  public void run(Trial trial) {
    if (trial.value(Sharing.AXIS) == Sharing.CPU) {
      runUnderJmh(trial);
    } else {
      runOnGpu(trial);
    }
  }

  /** A client is idle by the time that it is stopped, so that not even SIGKILL can wedge MPS. */
  private static void runOnGpu(Trial trial) {
    Launch launch =
        Clients.of(trial).oneStep("client", trial.value(BODIES)).option("hold", "teardown");
    boolean cold = trial.params().has(SERVER) && trial.value(SERVER).equals(COLD);
    Child client =
        trial.start(launch); // untimed: it starts any server, and fills the compiler's cache
    for (int shot = 0; shot < trial.value(SHOTS); shot++) {
      long stoppedAt = ClientStopper.stop(trial, client.awaitIdle(), trial.value(STOP));
      trial.record(EXIT, Duration.ofNanos(client.awaitExit().at() - stoppedAt));
      if (cold) {
        trial.monitor(MpsMonitor.class).mps().restart();
      }
      client = trial.start(launch);
      trial.record(START, Duration.ofNanos(Clients.firstResultAt(client) - client.startedAt()));
      trial.record(Clients.RESTART, Duration.ofNanos(Clients.firstResultAt(client) - stoppedAt));
    }
    client.awaitIdle().signal(Signal.FINISH);
    client.awaitSuccess();
  }

  private static void runUnderJmh(Trial trial) {
    Child fork =
        JmhTrial.of(trial, LifecycleBenchmark.class)
            .passing(Sharing.AXIS, STOP, BODIES)
            .seeded()
            .runShots(trial.value(SHOTS));
    for (Latency latency : List.of(START, EXIT, Clients.RESTART)) {
      trial.record(latency, fork.latency(latency.name()));
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    // A shell cannot wait until the client is idle, and this point must not be disruptive.
    StopMethod stop = Clients.signalsUnderMps(params) ? StopMethod.EXIT : params.value(STOP);
    String script =
        Clients.of(params, 1).restartInShell(stop, params.value(BODIES), params.value(BODIES));
    return Optional.of(Clients.of(params, 1).inShell(script));
  }

  private static Deadlines deadlines(Params params) {
    Duration shot = WorkEstimates.longestSilence(params, 1).multipliedBy(2);
    return Deadlines.allowing(shot, shot.multipliedBy(3L * params.value(SHOTS)));
  }
}
