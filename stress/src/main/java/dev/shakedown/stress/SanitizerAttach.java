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
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.results.model.Latency;
import java.time.Duration;
import java.util.Optional;

/**
 * Delays a program's first CUDA call under compute-sanitizer. A program that loads its data first,
 * or starts on a busy host, can trip the tool's launch timeout. The tool then exits with 255,
 * although the program goes on to succeed.
 */
@AutoService(Scenario.class)
public final class SanitizerAttach implements Scenario {
  private static final Axis<Duration> DELAY =
      Axis.duration(
              "delay", "how long the target program waits before its first CUDA call", "0s", "1h")
          .byDefault("0s", "3s");

  private static final Latency RUN = new Latency("run", "run time");

  @Override
  public Spec spec() {
    Spec spec =
        SanitizerAxes.spec(
                "sanitizer.attach",
                "Delays a program's first CUDA call under compute-sanitizer, which fails once the"
                    + " delay exceeds the launch timeout.")
            .axes(SanitizerAxes.TOOL.byDefault("memcheck"), DELAY, SanitizerAxes.LAUNCH_TIMEOUT)
            .latencies(RUN)
            .deadlines(SanitizerAttach::deadlines)
            .trials(2);
    return SanitizerAxes.complete(spec, params -> 1);
  }

  @Override
  public void run(Trial trial) {
    Launch launch = launch(trial.params(), trial.seed());
    for (SanitizedRun run :
        SanitizedRun.requireAllFinished(SanitizedRun.runAtOnce(trial, 1, launch))) {
      trial.record(RUN, run.time());
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return SanitizerAxes.inShell(params, 1, point -> launch(point, 1));
  }

  private static Launch launch(Params params, long seed) {
    return params.passedTo(SanitizerAxes.launch(params, seed), DELAY);
  }

  private static Deadlines deadlines(Params params) {
    Duration silence = SanitizerAxes.longestSilence(params, 1).plus(params.value(DELAY));
    return Deadlines.allowing(silence, silence);
  }
}
