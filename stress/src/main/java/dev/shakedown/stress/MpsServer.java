package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.Sharing;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.nvidia.mps.MpsMonitor;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Starts the MPS server from cold again and again, or kills it under its clients. A server that now
 * and then fails to start, or whose death leaves its clients waiting, hangs jobs that did no wrong.
 */
@AutoService(Scenario.class)
public final class MpsServer implements Scenario {
  private static final String KILL = "kill";
  private static final Axis<String> ACTION =
      Axis.choice("action", "what is done to the server", "cold-start", KILL)
          .byDefault("cold-start");
  private static final Axis<Integer> CLIENTS = Clients.CLIENTS.byDefault(2);
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(1024);
  private static final Latency COLD_START = new Latency("cold_start", "cold start to first result");
  private static final Latency LET_GO = new Latency("let_go", "kill to a client's end");

  @Override
  public Spec spec() {
    return Spec.named(
            "mps.server",
            "Has clients start an MPS server from cold; or kills it under them, which must end them"
                + " with an error.")
        .requirements("MPS, and a GPU")
        .onGpu(
            params ->
                GpuUse.ofSystems(params.value(CLIENTS), params.value(BODIES), false)
                    .by(Sharing.MPS))
        .axes(ACTION, CLIENTS, BODIES)
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(CLIENTS)))
        .disruptiveWhen(params -> params.value(ACTION).equals(KILL))
        .latencies(COLD_START, LET_GO)
        .countsHangs()
        .trials(20)
        .deadlines(MpsServer::deadlines);
  }

  /** Each trial has a daemon of its own, so its first clients always find no server. */
  @Override
  public void run(Trial trial) {
    Clients clients = new Clients(Sharing.MPS, trial.seed());
    List<Child> busy =
        Stream.generate(() -> trial.start(clients.endless("client", trial.value(BODIES))))
            .limit(trial.value(CLIENTS))
            .toList();
    busy.forEach(
        client ->
            trial.record(
                COLD_START, Duration.ofNanos(Clients.firstResultAt(client) - client.startedAt())));
    if (trial.value(ACTION).equals(KILL)) {
      busy.forEach(client -> client.expectFault(fault -> fault.outcome() == Outcome.FAILED));
      long killedAt = trial.clock().nanoTime();
      trial.monitor(MpsMonitor.class).mps().killServer();
      busy.forEach(
          client -> trial.record(LET_GO, Duration.ofNanos(client.awaitExit().at() - killedAt)));
      trial.start(clients.probe("probe")).awaitSuccess();
    } else {
      busy.forEach(client -> client.signal(Signal.FINISH));
      busy.forEach(Child::awaitSuccess);
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    Clients clients = new Clients(Sharing.MPS, 1);
    String script =
        params.value(ACTION).equals(KILL)
            ? "%s & sleep 3; kill -s KILL $(%s ask get_server_list); wait; %s"
                .formatted(
                    ShellTrial.together(
                        params.value(CLIENTS),
                        ShellTrial.line(clients.endless("client", params.value(BODIES)))
                            + " || true"),
                    Formats.shellWord(NativeFile.MPS.path().toString()),
                    ShellTrial.line(clients.probe("probe")))
            : ShellTrial.together(
                params.value(CLIENTS),
                ShellTrial.line(clients.oneStep("client", params.value(BODIES))));
    return Optional.of(clients.inShell(script));
  }

  private static Deadlines deadlines(Params params) {
    double bodies = params.value(BODIES);
    Duration silence =
        WorkEstimates.GPU_START_UP.plus(
            WorkEstimates.timeOnGpu(bodies * bodies, false)
                .plusSeconds(1)
                .multipliedBy(params.value(CLIENTS)));
    return Deadlines.allowing(silence, silence);
  }
}
