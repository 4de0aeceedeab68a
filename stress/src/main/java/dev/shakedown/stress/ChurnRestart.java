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
import dev.shakedown.harness.client.StopMethod;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.gpu.GpuUse;
import dev.shakedown.harness.nvidia.mps.ClientStopper;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Stops a long client, then checks that the next small one still finishes. Under MPS on driver 418,
 * Ctrl-C on a busy client could leave every later client hanging.
 */
@AutoService(Scenario.class)
public final class ChurnRestart implements Scenario {
  private static final String ANY_PHASE = "random";
  private static final Axis<StopMethod> STOP = StopMethod.AXIS.byDefault(StopMethod.SIGINT);
  private static final Axis<String> PHASE =
      Axis.choice(
              "phase",
              "when the victim is stopped",
              "init",
              "context",
              "module",
              "allocation",
              "compute",
              "teardown",
              ANY_PHASE)
          .byDefault("compute");
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(4096);

  /** The victim of the report against driver 418, whose one step keeps a GPU busy for a second. */
  private static final int REPORTED_BODIES = 819_200;

  private static final Set<String> GPU_PHASES = Set.of("context", "module", "allocation");
  private static final Axis<Integer> BYSTANDERS =
      Axis.count("bystanders", "clients that compute throughout", 0, 256).byDefault(0);

  /**
   * The victim computes for up to this long, so that the signal finds it at any point of a step.
   */
  private static final Duration COMPUTING = Duration.ofMillis(10);

  @Override
  public Spec spec() {
    return Spec.named(
            "churn.restart", "Stops a busy client, then checks that the next one still finishes.")
        .requirements("a GPU unless sharing=cpu; MPS for sharing=mps or mps-site")
        .axes(Sharing.AXIS)
        .onGpu(params -> GpuUse.ofClients(params, 1 + bystanders(params)))
        .axes(STOP, PHASE, BODIES)
        .defaultWhen(
            BODIES,
            REPORTED_BODIES,
            "on a GPU",
            params -> params.value(Sharing.AXIS) != Sharing.CPU)
        .axisWhen(BYSTANDERS, "on a GPU", params -> params.value(Sharing.AXIS) != Sharing.CPU)
        .invalidWhen(Clients::stopMismatch)
        .needs(ClientStopper::skipReason)
        .disruptiveWhen(Clients::signalsUnderMps)
        .invalidWhen(
            params ->
                params.value(Sharing.AXIS) == Sharing.CPU
                        && GPU_PHASES.contains(params.value(PHASE))
                    ? Optional.of("only a client on a GPU has this phase")
                    : Optional.empty())
        .latencies(Clients.RESTART)
        .countsHangs()
        .trials(100)
        .deadlines(ChurnRestart::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Clients clients = Clients.of(trial);
    Child control = trial.start(clients.probe("first probe")).awaitSuccess();
    List<Child> bystanders =
        Stream.generate(() -> trial.start(clients.endless(Clients.BYSTANDER, Clients.PROBE_BODIES)))
            .limit(bystanders(trial.params()))
            .toList();
    bystanders.forEach(Clients::firstResultAt);

    long stoppedAt = interrupt(trial, clients, control);

    Child probe = trial.start(clients.probe("probe")).awaitSuccess();
    trial.record(Clients.RESTART, Duration.ofNanos(Clients.firstResultAt(probe) - stoppedAt));
    bystanders.forEach(child -> child.signal(Signal.FINISH));
    bystanders.forEach(Child::awaitSuccess);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    String script =
        Clients.of(params, 1)
            .restartInShell(params.value(STOP), params.value(BODIES), Clients.PROBE_BODIES);
    return Optional.of(Clients.of(params, 1).inShell(script));
  }

  /** Starts the victim, stops it at a seeded moment, waits for its end, and returns that moment. */
  private static long interrupt(Trial trial, Clients clients, Child control) {
    String phase = trial.value(PHASE);
    StopMethod stop = trial.value(STOP);
    Launch launch = victim(clients, phase, trial.value(BODIES));
    Duration delay =
        Duration.ofNanos(
            (long)
                (trial.random().nextDouble() * (double) span(phase, clients, control).toNanos()));
    if (stop
        != StopMethod.TERMINATE_CLIENT) { // the keeper can send a signal sooner than Java could
      Child victim =
          trial.start(
              phase.equals(ANY_PHASE)
                  ? launch.signalledAfter(delay, stop.signal())
                  : launch.signalledIn(phase, delay, stop.signal()));
      victim.awaitExit();
      return victim.signalledAt();
    }
    Child victim = trial.start(launch);
    victim.awaitPhase(phase.equals(ANY_PHASE) ? "init" : phase);
    trial.pauseFor(delay);
    long stoppedAt = ClientStopper.stop(trial, victim, stop);
    victim.awaitExit();
    return stoppedAt;
  }

  /** The other phases are too short to aim at, so the victim waits in them to be stopped. */
  private static Launch victim(Clients clients, String phase, int bodies) {
    return switch (phase) {
      case "compute" -> clients.endless("victim", bodies).option("primed", 1);
      case ANY_PHASE -> clients.endless("victim", bodies);
      case "teardown" -> clients.oneStep("victim", bodies).option("hold", phase);
      default -> clients.endless("victim", bodies).option("hold", phase);
    };
  }

  /** How far into its phase the victim may get, going by how long the first probe took. */
  private static Duration span(String phase, Clients clients, Child control) {
    Duration startUp = Duration.ofNanos(Clients.firstResultAt(control) - control.startedAt());
    return switch (phase) {
      case "compute" -> COMPUTING;
      case "teardown" -> Duration.ZERO;
      case ANY_PHASE -> startUp.multipliedBy(2).plus(COMPUTING);
      default -> clients.sharing() == Sharing.CPU ? startUp : control.timeIn(phase);
    };
  }

  private static int bystanders(Params params) {
    return params.has(BYSTANDERS) ? params.value(BYSTANDERS) : 0;
  }

  private static Deadlines deadlines(Params params) {
    int bodies = params.value(BODIES);
    Duration silence = WorkEstimates.longestSilence(params, 1 + bystanders(params));
    Duration step =
        params.value(PHASE).equals("teardown")
            ? WorkEstimates.timeOnCore((double) bodies * bodies)
            : Duration.ZERO;
    return Deadlines.allowing(silence, params.value(Sharing.AXIS) == Sharing.CPU ? step : silence);
  }
}
