package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.client.WorkEstimates;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import java.time.Duration;
import java.util.Optional;

/**
 * Runs a small but complete MPI application, to show what communication costs a job that also
 * computes. The ranks pass blocks of bodies around a ring.
 */
@AutoService(Scenario.class)
public final class MpiNbody implements Scenario {
  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(8192);
  private static final Axis<String> PRECISION = NbodyAxes.PRECISION.byDefault("fp32");

  private static final Metric EFFICIENCY =
      Metric.higher("efficiency", "scaling efficiency", Metric.SHARE);
  private static final Latency EXCHANGE = new Latency("exchange", "block exchange time");

  /**
   * However short its window, a trial takes this many steps, counting the checks and the warm-up.
   */
  private static final int MIN_STEPS = 7;

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
                "mpi.nbody",
                "Measures the speed and scaling of an n-body simulation on a ring of MPI ranks, and"
                    + " checks it against the serial result.")
            .benchmark();
    MpiAxes.withRanks(spec, 2)
        .axes(BODIES, PRECISION, MpiAxes.WINDOW)
        .metrics(Clients.INTERACTIONS, EFFICIENCY, MpiAxes.TCP_SHARE)
        .latencies(Clients.STEP, EXCHANGE);
    return MpiAxes.complete(
            spec, params -> params.value(MpiAxes.RANKS), params -> 64.0 * params.value(BODIES))
        .adjustDeadlines(MpiNbody::withComputeTime);
  }

  @Override
  public void run(Trial trial) {
    int ranks = trial.value(MpiAxes.RANKS);
    MpiJob job = MpiJob.run(trial, ranks, task(trial.params()));
    double interactionsPerSecond = job.valueOfRankZero("rate");
    double speedup = interactionsPerSecond / job.valueOfRankZero("serial_rate");
    trial.record(Clients.INTERACTIONS, interactionsPerSecond);
    trial.record(EFFICIENCY, Math.min(1, speedup / ranks));
    job.record(Clients.STEP, EXCHANGE);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(MpiAxes.RANKS), task(params));
  }

  private static Launch task(Params params) {
    return params.passedTo(MpiJob.task("nbody"), BODIES, PRECISION, MpiAxes.WINDOW);
  }

  private static Deadlines withComputeTime(Params params, Deadlines messagesOnly) {
    double bodies = params.value(BODIES);
    Duration computeTime = WorkEstimates.timeOnCore(MIN_STEPS * bodies * bodies);
    return new Deadlines(messagesOnly.stall(), messagesOnly.timeout().plus(computeTime));
  }
}
