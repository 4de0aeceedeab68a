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
 * With 10 to 100 unrelated CI jobs on a host, each under compute-sanitizer, tests time out, some
 * crash, and idle processes stay behind.
 */
@AutoService(Scenario.class)
public final class SanitizerParallel implements Scenario {
  private static final String TCP = "tcp";

  private static final Axis<String> CONNECTION =
      Axis.choice("connection", "how the tool reaches its target", "default", TCP);
  private static final Axis<Integer> PORT =
      Axis.count("port", "as for --port", 1024, 65_535).byDefault(49_152);
  private static final Axis<Integer> MAX_CONNECTIONS =
      Axis.count("max_connections", "as for --max-connections", 1, 4096).byDefault(10);
  private static final Axis<Integer> CONCURRENCY =
      Axis.count("concurrency", "runs at once", 1, 1024).byDefault(1, 10, 100);

  private static final Metric SLOWDOWN =
      Metric.lower("slowdown", "slowdown against one alone", "x");
  private static final Latency RUN = new Latency("run", "whole run");

  @Override
  public Spec spec() {
    Spec spec =
        SanitizerAxes.spec(
                "sanitizer.parallel",
                "Runs more and more targets at once under compute-sanitizer, and finds where they"
                    + " begin to fail.")
            .axes(
                SanitizerAxes.TOOL,
                CONNECTION,
                PORT,
                MAX_CONNECTIONS,
                SanitizerAxes.LAUNCH_TIMEOUT,
                CONCURRENCY)
            // The tool never attaches to such a target, so any timeout would be one on its whole
            // run.
            .defaultWhen(
                SanitizerAxes.LAUNCH_TIMEOUT,
                Duration.ZERO,
                "with sharing=cpu",
                SanitizerAxes::isOnCpu)
            .inPrivateNetwork(Network.DEFAULT_PORTS, params -> params.value(CONNECTION).equals(TCP))
            .defaultWhen(
                Network.RANGE,
                Point.HOST_NETWORK,
                "if the host allows no private network and connection is not tcp",
                params ->
                    !params.value(CONNECTION).equals(TCP)
                        && Network.whyNoPrivateNetwork(params.host()).isPresent())
            .invalidWhen(
                params ->
                    Optional.of("port and max_connections reach past port 65535")
                        .filter(why -> params.value(PORT) + params.value(MAX_CONNECTIONS) > 65_536))
            .requirements(
                "compute-sanitizer; a GPU unless sharing=cpu; a private network for connection=tcp")
            .metrics(SLOWDOWN)
            .latencies(RUN)
            .countsHangs()
            .deadlines(
                params -> {
                  Duration silence =
                      SanitizerAxes.longestSilence(params, params.value(CONCURRENCY));
                  return Deadlines.allowing(silence, silence.multipliedBy(2));
                })
            .trials(2);
    return SanitizerAxes.complete(spec, params -> params.value(CONCURRENCY));
  }

  @Override
  public void run(Trial trial) {
    Launch launch = launch(trial.params(), trial.seed());
    SanitizedRun.requireAllFinished(SanitizedRun.runAtOnce(trial, 1, launch)); // warms the caches
    Duration alone =
        SanitizedRun.requireAllFinished(SanitizedRun.runAtOnce(trial, 1, launch)).get(0).time();
    List<Duration> times =
        SanitizedRun.requireAllFinished(
                SanitizedRun.runAtOnce(trial, trial.value(CONCURRENCY), launch))
            .stream()
            .map(SanitizedRun::time)
            .toList();
    times.forEach(time -> trial.record(RUN, time));
    trial.record(
        SLOWDOWN,
        times.stream().mapToLong(Duration::toNanos).average().orElseThrow()
            / (double) alone.toNanos());
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return SanitizerAxes.inShell(params, params.value(CONCURRENCY), point -> launch(point, 1));
  }

  private static Launch launch(Params params, long seed) {
    Launch launch =
        SanitizerAxes.launch(
            params,
            seed,
            "--port=" + params.value(PORT),
            "--max-connections=" + params.value(MAX_CONNECTIONS));
    return params.value(CONNECTION).equals(TCP)
        ? launch.variable("NV_COMPUTE_SANITIZER_LOCAL_CONNECTION_OVERRIDE", TCP)
        : launch;
  }
}
