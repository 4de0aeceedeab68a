package dev.shakedown.stress;

import com.google.auto.service.AutoService;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.nvidia.sanitizer.SanitizedRun;
import dev.shakedown.harness.nvidia.sanitizer.SanitizerAxes;
import dev.shakedown.harness.ports.Network;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.Point;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Runs many programs at once, each under its own compute-sanitizer. With 10 to 100 such CI jobs on
 * a host, the tool runs out of ports: tests time out, some crash, and idle processes stay behind.
 */
@AutoService(Scenario.class)
public final class SanitizerParallel implements Scenario {
  private static final String TCP = "tcp";

  private static final Axis<String> CONNECTION =
      Axis.choice(
          "connection", "how compute-sanitizer connects to the target program", "default", TCP);
  private static final Axis<Integer> PORT =
      Axis.count("port", "compute-sanitizer's --port, the first port that it tries", 1024, 65_535)
          .byDefault(49_152);
  private static final Axis<Integer> MAX_CONNECTIONS =
      Axis.count(
              "max_connections",
              "compute-sanitizer's --max-connections, the number of ports that it tries",
              1,
              4096)
          .byDefault(10);
  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "how many target programs run at once", 1, 1024)
          .byDefault(1, 10, 100);

  private static final Metric SLOWDOWN =
      Metric.lower("slowdown", "slowdown over running alone", "x");
  private static final Latency RUN = new Latency("run", "run time");

  @Override
  public Spec spec() {
    Spec spec =
        SanitizerAxes.spec(
                "sanitizer.parallel",
                "Runs many programs at once under compute-sanitizer, and finds how many it takes"
                    + " for some to time out or crash.")
            .requirements(
                "compute-sanitizer, a GPU (unless sharing=cpu) and a private network (for"
                    + " connection=tcp)")
            .axes(
                SanitizerAxes.TOOL,
                CONNECTION,
                PORT,
                MAX_CONNECTIONS,
                SanitizerAxes.LAUNCH_TIMEOUT,
                CONCURRENCY)
            // The tool never attaches to a program on the CPU, so a timeout would limit its whole
            // run.
            .defaultWhen(
                SanitizerAxes.LAUNCH_TIMEOUT,
                Duration.ZERO,
                "with sharing=cpu",
                SanitizerAxes::isOnCpu)
            .inPrivateNetwork(Network.DEFAULT_PORTS, SanitizerParallel::usesTcp)
            .defaultWhen(
                Network.RANGE,
                Point.HOST_NETWORK,
                "if the host allows no private network and connection is not tcp",
                params ->
                    !usesTcp(params) && Network.whyNoPrivateNetwork(params.host()).isPresent())
            .invalidWhen(
                params -> params.value(PORT) + params.value(MAX_CONNECTIONS) > 65_536,
                "port and max_connections reach past port 65535; lower one of them")
            .metrics(SLOWDOWN)
            .latencies(RUN)
            .countsHangs()
            .deadlines(SanitizerParallel::deadlines)
            .trials(2);
    return SanitizerAxes.complete(spec, params -> params.value(CONCURRENCY));
  }

  @Override
  public void run(Trial trial) {
    timeRuns(trial, 1); // This run only warms the caches.
    Duration alone = timeRuns(trial, 1).get(0);
    List<Duration> together = timeRuns(trial, trial.value(CONCURRENCY));

    together.forEach(time -> trial.record(RUN, time));
    double meanNs = together.stream().mapToLong(Duration::toNanos).average().orElseThrow();
    trial.record(SLOWDOWN, meanNs / (double) alone.toNanos());
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return SanitizerAxes.inShell(params, params.value(CONCURRENCY), point -> launch(point, 1));
  }

  /**
   * Runs this many programs at once and returns their times. Ends the trial if any of them fails.
   */
  private static List<Duration> timeRuns(Trial trial, int count) {
    Launch launch = launch(trial.params(), trial.seed());
    List<SanitizedRun> runs =
        SanitizedRun.requireAllFinished(SanitizedRun.runAtOnce(trial, count, launch));
    return runs.stream().map(SanitizedRun::time).toList();
  }

  private static Launch launch(Params params, long seed) {
    String port = "--port=" + params.value(PORT);
    String maxConnections = "--max-connections=" + params.value(MAX_CONNECTIONS);
    Launch launch = SanitizerAxes.launch(params, seed, port, maxConnections);
    if (usesTcp(params)) {
      return launch.variable("NV_COMPUTE_SANITIZER_LOCAL_CONNECTION_OVERRIDE", TCP);
    }
    return launch;
  }

  private static boolean usesTcp(Params params) {
    return params.value(CONNECTION).equals(TCP);
  }

  private static Deadlines deadlines(Params params) {
    Duration silence = SanitizerAxes.longestSilence(params, params.value(CONCURRENCY));
    return Deadlines.allowing(silence, silence.multipliedBy(2));
  }
}
