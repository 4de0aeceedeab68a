package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.MeasurementWindow;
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
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.nvidia.mps.ClientStopper;
import dev.shakedown.harness.nvidia.mps.Mps;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Kills and restarts clients at random beside others that are left alone. On a shared device, one
 * client's death can stall or corrupt its neighbours.
 */
@AutoService(Scenario.class)
public final class ChurnStorm implements Scenario {
  private static final Axis<Integer> CLIENTS = Clients.CLIENTS.byDefault(4);
  private static final Axis<Integer> BYSTANDERS =
      Axis.count("bystanders", "clients that are left alone; on the CPU, further ones", 1, 256)
          .byDefault(1);
  private static final Axis<StopMethod> STOP = StopMethod.AXIS.byDefault(StopMethod.SIGKILL);
  private static final Axis<Integer> RATE =
      Axis.count("rate", "kills a second, on average", 1, 10_000).byDefault(50);
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(1024);
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("1s");
  private static final Metric KILLS =
      Metric.higher("kills_per_second", "kills", Metric.PER_SECOND).uncharted();
  private static final Metric BYSTANDER_WORK =
      Metric.higher(Clients.INTERACTIONS.name(), "bystanders' interactions", Metric.PER_SECOND);

  /** A pause that a busy host can cause by itself. */
  private static final Duration HOST_NOISE = Duration.ofSeconds(1);

  /** A client that will be killed, and when the one that it replaces was; 0 for the first. */
  private record Slot(Child client, long vacatedAt) {}

  @Override
  public Spec spec() {
    return Spec.named(
            "churn.storm",
            "Kills and restarts clients at random, while bystanders must keep working and stay"
                + " correct.")
        .requirements("a GPU unless sharing=cpu; MPS for sharing=mps or mps-site")
        .axes(Sharing.AXIS)
        .onGpu(params -> GpuUse.ofClients(params, crowd(params)))
        .axes(CLIENTS, BYSTANDERS, STOP, RATE, BODIES, WINDOW)
        .invalidWhen(Clients::stopMismatch)
        .invalidWhen(
            params ->
                churned(params) > 0
                    ? Optional.empty()
                    : Optional.of(
                        "on a GPU the bystanders count among the clients, so give more clients"))
        .needs(ClientStopper::skipReason)
        .disruptiveWhen(Clients::signalsUnderMps)
        .needs(params -> ResourceLimits.lackOfRoomFor(crowd(params)))
        .metrics(BYSTANDER_WORK, KILLS)
        .latencies(Clients.RESTART, Clients.STEP)
        .countsHangs()
        .trials(10)
        .deadlines(ChurnStorm::deadlines);
  }

  @Override
  public void run(Trial trial) {
    Clients clients = Clients.of(trial);
    Launch victim = clients.endless("client", trial.value(BODIES));
    Launch bystander = clients.timed(Clients.BYSTANDER, trial.value(BODIES));
    List<Child> bystanders =
        Stream.generate(() -> trial.start(bystander)).limit(trial.value(BYSTANDERS)).toList();
    Slot[] slots =
        Stream.generate(() -> new Slot(trial.start(victim), 0))
            .limit(churned(trial.params()))
            .toArray(Slot[]::new);
    Arrays.stream(slots).forEach(slot -> awaitResult(trial, slot, victim));

    MeasurementWindow window =
        MeasurementWindow.open(trial.clock(), bystanders, trial.value(WINDOW));
    int kills = 0;
    long due = window.startNs(); // a storm without a kill would pass by absence
    do {
      trial.pauseUntil(due);
      int chosen = trial.random().nextInt(slots.length);
      Child doomed = awaitResult(trial, slots[chosen], victim);
      long stoppedAt = ClientStopper.stop(trial, doomed, trial.value(STOP));
      doomed.awaitExit();
      slots[chosen] = refill(trial, victim, stoppedAt);
      kills++;
      due += (long) (-1e9 * Math.log(1 - trial.random().nextDouble()) / trial.value(RATE));
    } while (Math.max(due, trial.clock().nanoTime()) < window.endNs());

    trial.record(KILLS, (kills - 1) / window.seconds()); // the first was not by chance
    trial.record(
        BYSTANDER_WORK,
        bystanders.stream()
            .mapToDouble(child -> Clients.awaitThroughput(trial, child, window))
            .sum());
    bystanders.forEach(child -> requireProgress(trial, child));
    List<Child> last = Arrays.stream(slots).map(slot -> awaitResult(trial, slot, victim)).toList();
    last.forEach(client -> client.signal(Signal.FINISH));
    last.forEach(Child::awaitSuccess);
  }

  /** A bystander that is blocked throughout the kills may recover after them, before any stall. */
  private static void requireProgress(Trial trial, Child bystander) {
    Duration pause = Duration.ofNanos(bystander.count("longest_pause"));
    Duration allowed =
        Collections.max(
            List.of(
                trial.value(WINDOW).dividedBy(2),
                HOST_NOISE.plus(
                    WorkEstimates.longestSlice(trial.params(), crowd(trial.params())))));
    if (pause.compareTo(allowed) > 0 && !trial.wasSuspended()) {
      String signature = "bystander paused during the storm";
      throw new TrialEnded(
          new Fault(Outcome.HUNG, signature, signature + ", for " + Formats.elapsed(pause)));
    }
  }

  private static int crowd(Params params) {
    return churned(params) + params.value(BYSTANDERS);
  }

  /** MPS limits the clients of a GPU, so there {@code clients} is all of them. */
  private static int churned(Params params) {
    return params.value(CLIENTS)
        - (params.value(Sharing.AXIS) == Sharing.CPU ? 0 : params.value(BYSTANDERS));
  }

  /** A full MPS server may refuse it until it has noticed that the last has gone. */
  private static Slot refill(Trial trial, Launch victim, long vacatedAt) {
    boolean settling = trial.clock().nanoTime() - vacatedAt < Mps.SETTLE_TIME.toNanos();
    return new Slot(
        trial.start(victim).expectFault(fault -> settling && fault.outcome() == Outcome.EXHAUSTED),
        vacatedAt);
  }

  /** No client is killed before its first result, or one that hung at its start would go unseen. */
  private static Child awaitResult(Trial trial, Slot slot, Launch victim) {
    if (!slot.client().awaitValueOrExit("first_result_at")
        && slot.client().expectedFault().isPresent()) {
      return awaitResult(trial, refill(trial, victim, slot.vacatedAt()), victim);
    }
    slot.client().expectFault(fault -> false);
    long resultAt = Clients.firstResultAt(slot.client());
    if (slot.vacatedAt() != 0) {
      trial.record(Clients.RESTART, Duration.ofNanos(resultAt - slot.vacatedAt()));
    }
    return slot.client();
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    Clients clients = Clients.of(params, 1);
    int bodies = params.value(BODIES);
    String bystanders =
        ShellTrial.together(
            params.value(BYSTANDERS),
            ShellTrial.lasting(params.value(WINDOW), clients.endless("bystander", bodies)));
    String churn =
        "while ((SECONDS <= %d)); do %s || exit; done"
            .formatted(
                params.value(WINDOW).toSeconds(),
                clients.restartInShell(params.value(STOP), bodies, bodies));
    return Optional.of(
        clients.inShell(
            bystanders + " & " + ShellTrial.together(churned(params), churn) + " && wait $!"));
  }

  private static Deadlines deadlines(Params params) {
    Duration silence = WorkEstimates.longestSilence(params, crowd(params));
    return Deadlines.allowing(silence, params.value(WINDOW).plus(silence.multipliedBy(4)));
  }
}
