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
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Has clients start the MPS server from cold, and may then kill it under them. A server that
 * sometimes fails to start, or whose death leaves its clients waiting, hangs jobs that did nothing
 * wrong.
 */
@AutoService(Scenario.class)
public final class MpsServer implements Scenario {
  private static final String KILL = "kill";

  private static final Axis<String> ACTION =
      Axis.choice(
              "action",
              "cold-start only has the clients start the server, and kill then sends it SIGKILL",
              "cold-start",
              KILL)
          .byDefault("cold-start");
  private static final Axis<Integer> CLIENTS = Clients.CLIENTS.byDefault(2);
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(1024);

  private static final Latency COLD_START = new Latency("cold_start", "cold start to first result");
  private static final Latency KILL_TO_EXIT = new Latency("let_go", "server kill to client exit");

  @Override
  public Spec spec() {
    return Spec.named(
            "mps.server",
            "Checks that an MPS server starts from cold and, if it is killed, that its clients exit"
                + " with an error instead of hanging.")
        .requirements("MPS and a GPU")
        .onGpu(MpsServer::gpuUse)
        .axes(ACTION, CLIENTS, BODIES)
        .needs(params -> ResourceLimits.lackOfRoomFor(params.value(CLIENTS)))
        .disruptiveWhen(MpsServer::killsServer)
        .latencies(COLD_START, KILL_TO_EXIT)
        .countsHangs()
        .trials(20)
        .deadlines(MpsServer::deadlines);
  }

  /** Each trial has its own MPS daemon, so its first clients never find a server running. */
  @Override
  public void run(Trial trial) {
    Clients clients = new Clients(Sharing.MPS, trial.seed());
    List<Child> busy =
        trial.startCopies(trial.value(CLIENTS), clients.endless("client", trial.value(BODIES)));
    for (Child client : busy) {
      trial.record(
          COLD_START, Duration.ofNanos(Clients.firstResultAt(client) - client.startedAt()));
    }
    if (killsServer(trial.params())) {
      killServerUnder(trial, busy);
      trial.start(clients.probe("probe")).awaitSuccess();
    } else {
      busy.forEach(client -> client.signal(Signal.FINISH));
      busy.forEach(Child::awaitSuccess);
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String script = killsServer(params) ? killScript(params) : coldStartScript(params);
    return Optional.of(new Clients(Sharing.MPS, 1).inShell(script));
  }

  private static void killServerUnder(Trial trial, List<Child> busy) {
    busy.forEach(client -> client.expectFault(fault -> fault.outcome() == Outcome.FAILED));
    long killedAt = trial.clock().nanoTime();
    trial.monitor(MpsMonitor.class).mps().killServer();
    for (Child client : busy) {
      trial.record(KILL_TO_EXIT, Duration.ofNanos(client.awaitExit().at() - killedAt));
    }
  }

  private static String coldStartScript(Params params) {
    Launch client = new Clients(Sharing.MPS, 1).oneStep("client", params.value(BODIES));
    return ShellTrial.inParallel(params.value(CLIENTS), ShellTrial.line(client));
  }

  private static String killScript(Params params) {
    Clients clients = new Clients(Sharing.MPS, 1);
    String client = ShellTrial.line(clients.endless("client", params.value(BODIES)));
    return "%s & sleep 3; kill -s KILL $(%s ask get_server_list); wait; %s"
        .formatted(
            ShellTrial.inParallel(params.value(CLIENTS), client + " || true"),
            Formats.shellWord(NativeFile.MPS.path().toString()),
            ShellTrial.line(clients.probe("probe")));
  }

  private static boolean killsServer(Params params) {
    return params.value(ACTION).equals(KILL);
  }

  private static GpuUse gpuUse(Params params) {
    return GpuUse.ofSystems(params.value(CLIENTS), params.value(BODIES), false).by(Sharing.MPS);
  }

  private static Deadlines deadlines(Params params) {
    double bodies = params.value(BODIES);
    Duration perClient = WorkEstimates.timeOnGpu(bodies * bodies, false).plusSeconds(1);
    Duration silence =
        WorkEstimates.GPU_START_UP.plus(perClient.multipliedBy(params.value(CLIENTS)));
    return Deadlines.allowing(silence, silence);
  }
}
