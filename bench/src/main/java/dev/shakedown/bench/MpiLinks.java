package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.mpi.MpiAxes;
import dev.shakedown.harness.mpi.MpiJob;
import dev.shakedown.harness.mpi.MpiLaunchConfig;
import dev.shakedown.harness.mpi.RankState;
import dev.shakedown.harness.mpi.RankStates;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Link;
import dev.shakedown.results.model.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Measures latency and bandwidth between every pair of hosts, with one rank on each. One bad cable
 * slows every job that spans it.
 */
@AutoService(Scenario.class)
public final class MpiLinks implements Scenario {
  public static final int MAX_HOSTS = 256;

  private static final Axis<Integer> BYTES =
      MpiAxes.BYTES
          .describedAs("the message size for bandwidth; latency always uses 8 bytes")
          .byDefault("1MiB");
  private static final Axis<Duration> WINDOW =
      MpiAxes.WINDOW.describedAs("how long each measurement of a link lasts").byDefault("100ms");

  private static final Latency ONE_WAY = new Latency("one_way", "one-way latency");

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
                "mpi.links",
                "Measures MPI latency and bandwidth between every pair of hosts, and names any slow"
                    + " link or node.")
            .benchmark()
            .requirements("MPI and at least two hosts")
            .axes(BYTES, WINDOW)
            .needs(MpiLinks::hostCountProblem)
            .metrics(Link.BANDWIDTH, Link.SLOWEST, Link.LATENCY, MpiAxes.TCP_SHARE)
            .latencies(ONE_WAY)
            .trials(3);
    return MpiAxes.complete(spec, MpiLinks::hostCount, params -> 4.0 * params.value(BYTES))
        .adjustDeadlines(MpiLinks::forAllRounds);
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, hostCount(trial.params()), task(trial.params()));
    RankStates ranks = job.rankStates();
    List<Double> latencies = new ArrayList<>();
    List<Double> bandwidths = new ArrayList<>();
    for (RankState high : ranks.all()) {
      for (RankState low : ranks.all().subList(0, high.number())) {
        // The lower rank of each pair reports the link's latency and bandwidth.
        List<String> values = ranks.words("link." + high.number(), low.number());
        double latencyNs = Double.parseDouble(values.get(0));
        double bytesPerSecond = Double.parseDouble(values.get(1));
        Subject link = Subject.link(low.host(), high.host());
        trial.record(Link.LATENCY, link, latencyNs);
        trial.record(Link.BANDWIDTH, link, bytesPerSecond);
        latencies.add(latencyNs);
        bandwidths.add(bytesPerSecond);
      }
    }
    trial.record(Link.LATENCY, median(latencies));
    trial.record(Link.BANDWIDTH, median(bandwidths));
    trial.record(Link.SLOWEST, Collections.min(bandwidths));
    job.record(ONE_WAY);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, hostCount(params), task(params));
  }

  private static Launch task(Params params) {
    return params.passedTo(MpiJob.task("links"), BYTES, WINDOW);
  }

  private static int hostCount(Params params) {
    return new MpiLaunchConfig(params).hosts().size();
  }

  private static Optional<String> hostCountProblem(Params params) {
    int hosts = hostCount(params);
    if (hosts >= 2 && hosts <= MAX_HOSTS) {
      return Optional.empty();
    }
    return Optional.of(
        "it needs from 2 to " + MAX_HOSTS + " hosts; give --hosts, or run in a Slurm allocation");
  }

  /** The hosts meet in pairs, which takes about as many rounds as there are hosts. */
  private static Deadlines forAllRounds(Params params, Deadlines oneRound) {
    Duration longestRound = params.value(WINDOW).multipliedBy(8).plusSeconds(20);
    Duration allRounds = longestRound.multipliedBy(hostCount(params));
    return new Deadlines(oneRound.stall(), oneRound.timeout().plus(allRounds));
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
