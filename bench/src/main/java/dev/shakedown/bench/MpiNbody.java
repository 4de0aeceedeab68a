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
import java.util.Optional;

/** A whole small application: what messages cost a job that also computes. */
@AutoService(Scenario.class)
public final class MpiNbody implements Scenario {

  private static final Axis<Integer> BODIES = Clients.BODIES.byDefault(8192);
  private static final Axis<String> PRECISION = NbodyAxes.PRECISION.byDefault("fp32");
  private static final Metric EFFICIENCY =
      Metric.higher("efficiency", "scaling efficiency", Metric.SHARE);
  private static final Latency STEP = Clients.STEP;
  private static final Latency EXCHANGE = new Latency("exchange", "passing a block");

  /**
   * Steps that every trial takes, however short its window: those of its checks and its warm-up
   * too.
   */
  private static final int MIN_STEPS = 7;

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.withRanks(
                MpiAxes.spec(
                        "mpi.nbody",
                        "Runs the n-body kernel with bodies passed round a ring of MPI ranks,"
                            + " checked against the serial result.")
                    .benchmark(),
                2)
            .axes(BODIES, PRECISION, MpiAxes.WINDOW)
            .metrics(Clients.INTERACTIONS, EFFICIENCY, MpiAxes.TCP_SHARE)
            .latencies(STEP, EXCHANGE);
    return MpiAxes.complete(
            spec, params -> params.value(MpiAxes.RANKS), params -> 64.0 * params.value(BODIES))
        .adjustDeadlines(
            (params, usual) -> {
              double bodies = params.value(BODIES);
              return new Deadlines(
                  usual.stall(),
                  usual.timeout().plus(WorkEstimates.timeOnCore(MIN_STEPS * bodies * bodies)));
            });
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, trial.value(MpiAxes.RANKS), task(trial.params()));
    trial.record(Clients.INTERACTIONS, job.valueOfRankZero("rate"));
    trial.record(
        EFFICIENCY,
        Math.min(
            1,
            job.valueOfRankZero("rate")
                / job.valueOfRankZero("serial_rate")
                / trial.value(MpiAxes.RANKS)));
    job.record(STEP, EXCHANGE);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(MpiAxes.RANKS), task(params));
  }

  private static Launch task(Params params) {
    return params.passedTo(MpiJob.task("nbody"), BODIES, PRECISION, MpiAxes.WINDOW);
  }
}
