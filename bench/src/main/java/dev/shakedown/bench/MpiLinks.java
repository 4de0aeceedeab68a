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
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Measures between every two hosts, since one bad cable slows each job that spans it. */
@AutoService(Scenario.class)
public final class MpiLinks implements Scenario {

  public static final int MAX_HOSTS = 256;
  private static final Axis<Integer> BYTES = MpiAxes.BYTES.byDefault("1MiB");
  private static final Axis<Duration> WINDOW = MpiAxes.WINDOW.byDefault("100ms");

  private static final Latency ONE_WAY = new Latency("one_way", "one-way latency");

  @Override
  public Spec spec() {
    Spec spec =
        MpiAxes.spec(
                "mpi.links",
                "Measures latency and bandwidth between every two hosts, and names a slow link or"
                    + " node.")
            .benchmark()
            .requirements("MPI, and two or more hosts")
            .axes(BYTES, WINDOW)
            .needs(
                params ->
                    Optional.of(
                            "it needs from 2 to "
                                + MAX_HOSTS
                                + " hosts; give --hosts, or run in a Slurm allocation")
                        .filter(why -> hosts(params) < 2 || hosts(params) > MAX_HOSTS))
            .metrics(Link.BANDWIDTH, Link.SLOWEST, Link.LATENCY, MpiAxes.TCP_SHARE)
            .latencies(ONE_WAY)
            .trials(3);
    return MpiAxes.complete(spec, MpiLinks::hosts, params -> 4.0 * params.value(BYTES))
        .adjustDeadlines(
            (params, round) -> {
              return new Deadlines(
                  round.stall(),
                  round
                      .timeout()
                      .plus(
                          params
                              .value(WINDOW)
                              .multipliedBy(8)
                              .plusSeconds(20)
                              .multipliedBy(hosts(params))));
            });
  }

  @Override
  public void run(Trial trial) {
    MpiJob job = MpiJob.run(trial, hosts(trial.params()), task(trial.params()));
    RankStates rankStates = job.rankStates();
    List<Double> latencies = new ArrayList<>();
    List<Double> bandwidths = new ArrayList<>();
    for (RankState high : rankStates.all()) {
      for (RankState low : rankStates.all().subList(0, high.number())) {
        List<String> figures = rankStates.words("link." + high.number(), low.number());
        latencies.add(record(trial, Link.LATENCY, low, high, figures.get(0)));
        bandwidths.add(record(trial, Link.BANDWIDTH, low, high, figures.get(1)));
      }
    }
    trial.record(Link.LATENCY, median(latencies));
    trial.record(Link.BANDWIDTH, median(bandwidths));
    trial.record(Link.SLOWEST, Collections.min(bandwidths));
    job.record(ONE_WAY);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return MpiAxes.inShell(params, hosts(params), task(params));
  }

  private static double record(
      Trial trial, Metric metric, RankState low, RankState high, String figure) {
    trial.record(metric, Subject.link(low.host(), high.host()), Double.parseDouble(figure));
    return Double.parseDouble(figure);
  }

  private static double median(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  private static Launch task(Params params) {
    return params.passedTo(MpiJob.task("links"), BYTES, WINDOW);
  }

  private static int hosts(Params params) {
    return new MpiLaunchConfig(params).hosts().size();
  }
}
