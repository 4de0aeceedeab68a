package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.mpi.RankStates;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.ports.PortMonitor;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;

/**
 * Over TCP, first contact between all pairs of ranks takes ports by the square of the job's size,
 * and each job leaves them in TIME_WAIT for the next to lack.
 */
@AutoService(Scenario.class)
public final class MpiWireup implements Scenario {
  private static final Axis<Integer> RANKS = MpiAxes.RANKS.byDefault(4, 8, 16);
  private static final Axis<Integer> JOBS =
      Axis.count("jobs", "jobs in each trial, back to back", 1, 10_000).byDefault(5);

  /** The most that a rank and its share of the launcher take, besides one for each peer. */
  private static final int SPARE_PORTS = 8;

  private static final Metric FINISHED =
      Metric.higher("jobs_finished", "jobs finished", Metric.COUNT);
  private static final Metric SOCKETS =
      Metric.lower("sockets_per_rank", "sockets a rank", Metric.COUNT);

  private static final Metric HUNG =
      Metric.lower("hung_share", "hung on running out", Metric.SHARE).uncharted();
  private static final Metric CRASHED =
      Metric.lower("crashed_share", "crashed", Metric.SHARE).uncharted();
  private static final Metric MAX_HERE =
      Metric.higher("extrapolated_ranks", "most ranks here*", Metric.COUNT).uncharted();
  private static final Metric MAX_SPREAD =
      Metric.higher("extrapolated_ranks_across_hosts", "across hosts*", Metric.COUNT).uncharted();

  /**
   * The ports that a job takes, if each connection has its own.
   *
   * @param each those of a rank that do not depend on the others: to listen, and to reach the
   *     launcher
   * @param pair the connections between two ranks
   */
  record PortDemand(double each, double pair) {
    /** With all on one host. Solves each * n + pair * n * (n - 1) / 2 = ports. */
    double mostRanks(int ports) {
      double linear = each - pair / 2;
      return Math.floor((Math.sqrt(linear * linear + 2 * pair * ports) - linear) / pair);
    }

    /** With only so many on each host, which makes half of their connections. */
    double mostRanks(int ports, int onHost) {
      return Math.max(
          mostRanks(ports), Math.floor(1 + 2 * ((double) ports / onHost - each) / pair));
    }
  }

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.localTcpSpec(
                "mpi.wireup",
                "Has all pairs of ranks connect over TCP, job after job, until the ports run out.")
            .caveat(
                "* An extrapolation, not a measurement: the largest job that fits this host's real"
                    + " range of ports, with every rank here, or with one on each core of many such"
                    + " hosts. It gives each connection a port of its own, so where sockets share"
                    + " ports a job gets further.")
            .requirements("MPI, and a private network")
            .axes(RANKS, JOBS)
            .inPrivateNetwork(200, params -> true)
            .metrics(FINISHED)
            .metricsIfAny(HUNG, CRASHED, SOCKETS, MAX_HERE, MAX_SPREAD, MpiAxes.TCP_SHARE)
            .expectsExhaustionAlong(RANKS)
            .trials(2);
    return MpiAxes.complete(spec, params -> params.value(RANKS), params -> 0)
        .adjustDeadlines(
            (params, one) ->
                new Deadlines(one.stall(), one.timeout().multipliedBy(params.value(JOBS))));
  }

  @Override
  public void run(Trial trial) {
    trial.record(FINISHED, 0);
    long ranks = trial.value(RANKS);
    trial
        .monitor(PortMonitor.class)
        .expectPortsToRunOut(
            ranks * (ranks + SPARE_PORTS),
            how -> {
              trial.record(HUNG, how == Outcome.HUNG || how == Outcome.SLOW ? 1 : 0);
              trial.record(CRASHED, how == Outcome.CRASHED ? 1 : 0);
            });
    for (int job = 1; job <= trial.value(JOBS); job++) {
      measure(trial, MpiJob.run(trial, trial.value(RANKS), MpiJob.task("wireup")).rankStates());
      trial.record(FINISHED, job);
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(RANKS), MpiJob.task("wireup"))
        .map(job -> job.repeated(params.value(JOBS)));
  }

  private static void measure(Trial trial, RankStates rankStates) {
    double ranks = rankStates.all().size();
    IntToDoubleFunction sum =
        column ->
            rankStates.all().stream()
                .mapToInt(
                    rank ->
                        Integer.parseInt(rankStates.words("sockets", rank.number()).get(column)))
                .sum();
    double listening = sum.applyAsDouble(0);
    double accepted = sum.applyAsDouble(1);
    double made = sum.applyAsDouble(2);
    trial.record(SOCKETS, (listening + accepted + made) / ranks);

    PortDemand demand =
        new PortDemand((listening + made - accepted) / ranks, accepted / (ranks * (ranks - 1) / 2));
    if (accepted > 0 && Network.hostPortCount() > 0) {
      trial.record(MAX_HERE, demand.mostRanks(Network.hostPortCount()));
      trial.record(MAX_SPREAD, demand.mostRanks(Network.hostPortCount(), Cpu.usable()));
    }
  }
}
