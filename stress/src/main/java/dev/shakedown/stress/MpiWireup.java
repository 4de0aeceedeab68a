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
import dev.shakedown.harness.mpi.RankState;
import dev.shakedown.harness.mpi.RankStates;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.ports.PortMonitor;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Outcome;
import java.util.List;
import java.util.Optional;

/**
 * Runs MPI jobs back to back in which all pairs of ranks connect over TCP. The ports that a job
 * takes grow with the square of its size, and stay in TIME_WAIT after it, so a later job can find
 * none.
 */
@AutoService(Scenario.class)
public final class MpiWireup implements Scenario {
  private static final Axis<Integer> RANKS = MpiAxes.RANKS.byDefault(4, 8, 16);
  private static final Axis<Integer> JOBS =
      Axis.count("jobs", "how many jobs each trial runs, back to back", 1, 10_000).byDefault(5);

  private static final Metric JOBS_FINISHED =
      Metric.higher("jobs_finished", "jobs finished", Metric.COUNT);
  private static final Metric HUNG =
      Metric.lower("hung_share", "ran out and hung", Metric.SHARE).uncharted();
  private static final Metric CRASHED =
      Metric.lower("crashed_share", "ran out and crashed", Metric.SHARE).uncharted();
  private static final Metric SOCKETS =
      Metric.lower("sockets_per_rank", "sockets per rank", Metric.COUNT);
  private static final Metric MAX_RANKS_ON_HOST =
      Metric.higher("extrapolated_ranks", "max ranks, 1 host*", Metric.COUNT).uncharted();
  private static final Metric MAX_RANKS_ACROSS_HOSTS =
      Metric.higher("extrapolated_ranks_across_hosts", "max ranks, many hosts*", Metric.COUNT)
          .uncharted();

  /**
   * Besides one for each peer, a rank and its part of the launcher take at most this many ports.
   */
  private static final int EXTRA_PORTS_PER_RANK = 8;

  /**
   * The ports that a job takes, if each connection has its own.
   *
   * @param perRank the ports that a rank takes in a job of any size, to listen and to reach the
   *     launcher
   * @param perPair the connections between two ranks
   */
  private record PortDemand(double perRank, double perPair) {
    /** Solves perRank * n + perPair * n * (n - 1) / 2 = ports for n. */
    double maxRanksOnOneHost(int ports) {
      double linear = perRank - perPair / 2;
      return Math.floor((Math.sqrt(linear * linear + 2 * perPair * ports) - linear) / perPair);
    }

    /** Each host opens half of its ranks' connections, and the other hosts open the rest. */
    double maxRanksAcrossHosts(int ports, int ranksPerHost) {
      double portsForPeers = (double) ports / ranksPerHost - perRank;
      return Math.max(maxRanksOnOneHost(ports), Math.floor(1 + 2 * portsForPeers / perPair));
    }
  }

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.localTcpSpec(
                "mpi.wireup",
                "Runs MPI jobs in which all pairs of ranks connect over TCP, and finds the job size"
                    + " at which the ports run out.")
            .caveat(
                "* This is an extrapolation, not a measurement: the largest job that fits this"
                    + " host's real port range, with all ranks on this host, or with one rank per"
                    + " core on many such hosts. It assumes one port per connection, so a job whose"
                    + " sockets share ports can be larger.")
            .requirements("MPI and a private network")
            .axes(RANKS, JOBS)
            .inPrivateNetwork(200, params -> true)
            .metrics(JOBS_FINISHED)
            .metricsIfAny(
                HUNG,
                CRASHED,
                SOCKETS,
                MAX_RANKS_ON_HOST,
                MAX_RANKS_ACROSS_HOSTS,
                MpiAxes.TCP_SHARE)
            .expectsExhaustionAlong(RANKS)
            .trials(2);
    return MpiAxes.complete(spec, params -> params.value(RANKS), params -> 0)
        .adjustDeadlines(MpiWireup::forAllJobs);
  }

  @Override
  public void run(Trial trial) {
    int ranks = trial.value(RANKS);
    long maxPortsPerJob = (long) ranks * (ranks + EXTRA_PORTS_PER_RANK);
    trial.record(JOBS_FINISHED, 0);
    trial
        .monitor(PortMonitor.class)
        .expectPortsToRunOut(maxPortsPerJob, endedAs -> recordFailure(trial, endedAs));

    for (int finished = 1; finished <= trial.value(JOBS); finished++) {
      MpiJob job = MpiJob.run(trial, ranks, MpiJob.task("wireup"));
      recordSockets(trial, job.rankStates());
      trial.record(JOBS_FINISHED, finished);
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, params.value(RANKS), MpiJob.task("wireup"))
        .map(job -> job.repeated(params.value(JOBS)));
  }

  /**
   * Records whether the library hung or crashed when the ports ran out, instead of failing cleanly.
   */
  private static void recordFailure(Trial trial, Outcome endedAs) {
    trial.record(HUNG, endedAs == Outcome.HUNG || endedAs == Outcome.SLOW ? 1 : 0);
    trial.record(CRASHED, endedAs == Outcome.CRASHED ? 1 : 0);
  }

  private static void recordSockets(Trial trial, RankStates rankStates) {
    double listening = 0;
    double accepted = 0;
    double opened = 0;
    for (RankState rank : rankStates.all()) {
      List<String> counts = rankStates.words("sockets", rank.number());
      listening += Integer.parseInt(counts.get(0));
      accepted += Integer.parseInt(counts.get(1));
      opened += Integer.parseInt(counts.get(2));
    }
    double ranks = rankStates.all().size();
    trial.record(SOCKETS, (listening + accepted + opened) / ranks);

    int hostPorts = Network.hostPortCount();
    if (accepted > 0 && hostPorts > 0) {
      double pairs = ranks * (ranks - 1) / 2;
      PortDemand demand = new PortDemand((listening + opened - accepted) / ranks, accepted / pairs);
      trial.record(MAX_RANKS_ON_HOST, demand.maxRanksOnOneHost(hostPorts));
      trial.record(
          MAX_RANKS_ACROSS_HOSTS, demand.maxRanksAcrossHosts(hostPorts, Cpu.usableCount()));
    }
  }

  private static Deadlines forAllJobs(Params params, Deadlines oneJob) {
    return new Deadlines(oneJob.stall(), oneJob.timeout().multipliedBy(params.value(JOBS)));
  }
}
