package dev.shakedown.stress;

import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Exit;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A job that has lost a rank must end and leave nothing, or it holds its nodes until a time limit.
 */
@AutoService(Scenario.class)
public final class MpiKill implements Scenario {

  private static final String SIGSTOP = "sigstop";
  private static final Axis<String> STOP =
      Axis.choice(
              "stop",
              "what befalls a rank; after sigstop, the launcher is told to end the job",
              "sigkill",
              "sigterm",
              SIGSTOP)
          .byDefault("sigkill", SIGSTOP);
  private static final Map<String, Integer> NUMBERS =
      Map.of("sigkill", 9, "sigterm", 15, SIGSTOP, 19);
  private static final Set<String> FAULTS =
      Set.of("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT");
  private static final Latency END = new Latency("end", "signal to the job's end");
  private static final Duration LATEST = Duration.ofMillis(100);

  /** From the victim's announcement to its signal, as in {@code mpi/ring.c}. */
  private static final Duration REPRIEVE = Duration.ofMillis(100);

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.withRanks(
                MpiAxes.spec(
                    "mpi.kill",
                    "Kills or stops one rank of a busy MPI job, which must then end in time and"
                        + " leave nothing."),
                4)
            .axes(STOP)
            .latencies(END)
            .countsHangs()
            .trials(10);
    return MpiAxes.complete(spec, params -> params.value(MpiAxes.RANKS), params -> 0);
  }

  @Override
  public void run(Trial trial) {
    int victim = trial.random().nextInt(trial.value(MpiAxes.RANKS));
    String doom = "doomed." + victim;
    Launch task = task(victim, trial.value(STOP), trial.random().nextLong(LATEST.toNanos()));
    MpiJob job = MpiJob.start(trial, trial.value(MpiAxes.RANKS), task);
    Child launcher = job.launcher();
    launcher.expectFault(
        fault ->
            launcher.values().containsKey(doom)
                && (fault.outcome() == Outcome.FAILED || fault.outcome() == Outcome.CRASHED));

    launcher.awaitValue(doom);
    long struckAt = trial.clock().nanoTime() + REPRIEVE.toNanos();
    boolean stopped = trial.value(STOP).equals(SIGSTOP);
    if (stopped) {
      trial.pauseUntil(struckAt + REPRIEVE.toNanos());
      launcher.signal(Signal.SIGTERM);
      struckAt = launcher.signalledAt();
    }
    Exit exit = launcher.awaitExit();
    if (!stopped && exit.signal() == 0 && exit.status() == 0) {
      throw new TrialEnded(
          Outcome.FAILED, "the launcher exited with status 0, though a rank was killed");
    }
    if (FAULTS.contains(Signal.nameOf(exit.signal()))) {
      throw new TrialEnded(Outcome.CRASHED, "the launcher " + exit + " once it had lost a rank");
    }
    job.checkHostsAndTransport();
    job.cleanUp()
        .ifPresent(
            left -> {
              throw new TrialEnded(Outcome.LEAKED, "the job left " + left);
            });
    trial.record(END, Duration.ofNanos(Math.max(0, exit.at() - struckAt)));
  }

  /** It always kills rank 1, and the job must end with an error. */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(
        params,
        params.value(MpiAxes.RANKS),
        task(1, "sigkill", LATEST.toNanos()),
        "&& exit 1; grep -aq 'value doomed' \"$TMPDIR/said\"");
  }

  private static Launch task(int victim, String stop, long delay) {
    return MpiJob.task("kill")
        .option("victim", victim)
        .option("signal", requireNonNull(NUMBERS.get(stop)))
        .option("delay", delay);
  }
}
