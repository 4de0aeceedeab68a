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
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Outcome;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Kills or stops one rank of a busy job. A job that has lost a rank must end and clean up after
 * itself, or it holds its nodes until the scheduler's time limit.
 */
@AutoService(Scenario.class)
public final class MpiKill implements Scenario {
  private static final String SIGKILL = "sigkill";
  private static final String SIGTERM = "sigterm";
  private static final String SIGSTOP = "sigstop";
  private static final Map<String, Integer> SIGNAL_NUMBERS =
      Map.of(SIGKILL, 9, SIGTERM, 15, SIGSTOP, 19);
  private static final Set<String> CRASH_SIGNALS =
      Set.of("SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGABRT");

  private static final Axis<String> STOP =
      Axis.choice(
              "stop",
              "the signal that one rank gets; after sigstop, the launcher gets SIGTERM as from a"
                  + " scheduler",
              SIGKILL,
              SIGTERM,
              SIGSTOP)
          .byDefault(SIGKILL, SIGSTOP);

  private static final Latency END = new Latency("end", "signal to end of job");

  /** The victim exchanges messages for a random time of up to this long. */
  private static final Duration MAX_DELAY = Duration.ofMillis(100);

  /**
   * The victim then says so, and signals itself this much later. It must match {@code mpi/ring.c}.
   */
  private static final Duration PAUSE_BEFORE_SIGNAL = Duration.ofMillis(100);

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
            "mpi.kill",
            "Kills or stops one rank of a busy MPI job, and checks that the job ends promptly and"
                + " leaves no process or file behind.");
    MpiAxes.withRanks(spec, 4).axes(STOP).latencies(END).countsHangs().trials(10);
    return MpiAxes.complete(spec, params -> params.value(MpiAxes.RANKS), params -> 0);
  }

  @Override
  public void run(Trial trial) {
    int ranks = trial.value(MpiAxes.RANKS);
    int victim = trial.random().nextInt(ranks);
    long delayNs = trial.random().nextLong(MAX_DELAY.toNanos());
    MpiJob job = MpiJob.start(trial, ranks, task(victim, trial.value(STOP), delayNs));

    // The launcher is expected to fail, but only once the victim has said that its signal is
    // coming.
    String warning = "doomed." + victim;
    Child launcher = job.launcher();
    launcher.expectFault(fault -> launcher.values().containsKey(warning) && isAbort(fault));
    launcher.awaitValue(warning);
    long signalledAt = trial.clock().nanoTime() + PAUSE_BEFORE_SIGNAL.toNanos();

    boolean rankIsStopped = trial.value(STOP).equals(SIGSTOP);
    if (rankIsStopped) {
      trial.pauseUntil(signalledAt + PAUSE_BEFORE_SIGNAL.toNanos());
      launcher.signal(Signal.SIGTERM);
      signalledAt = launcher.signalledAt();
    }

    Exit exit = launcher.awaitExit();
    if (!rankIsStopped && exit.signal() == 0 && exit.status() == 0) {
      throw new TrialEnded(
          Outcome.FAILED, "the launcher exited with status 0, though a rank was killed");
    }
    if (CRASH_SIGNALS.contains(Signal.nameOf(exit.signal()))) {
      throw new TrialEnded(Outcome.CRASHED, "the launcher " + exit + " once it had lost a rank");
    }
    job.checkHostsAndTransport();
    Optional<String> leftovers = job.cleanUp();
    if (leftovers.isPresent()) {
      throw new TrialEnded(Outcome.LEAKED, "the job left " + leftovers.get());
    }
    trial.record(END, Duration.ofNanos(Math.max(0, exit.at() - signalledAt)));
  }

  /** The script always sends SIGKILL to rank 1, and requires the job to end with an error. */
  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(
        params,
        params.value(MpiAxes.RANKS),
        task(1, SIGKILL, MAX_DELAY.toNanos()),
        "&& exit 1; grep -aq 'value doomed' \"$TMPDIR/said\"");
  }

  private static boolean isAbort(Fault fault) {
    return fault.outcome() == Outcome.FAILED || fault.outcome() == Outcome.CRASHED;
  }

  private static Launch task(int victim, String stop, long delayNs) {
    return MpiJob.task("kill")
        .option("victim", victim)
        .option("signal", requireNonNull(SIGNAL_NUMBERS.get(stop)))
        .option("delay", delayNs);
  }
}
