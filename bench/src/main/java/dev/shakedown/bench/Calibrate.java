package dev.shakedown.bench;

import com.google.auto.service.AutoService;
import dev.shakedown.bench.fork.JmhTrial;
import dev.shakedown.bench.jmh.CallBenchmark;
import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.ShellTrial;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.Trial;
import dev.shakedown.harness.client.Clients;
import dev.shakedown.harness.host.Cpu;
import dev.shakedown.harness.host.ResourceLimits;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.model.Latency;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.summary.Calibration;
import dev.shakedown.results.text.Formats;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Measures the host and the harness themselves, so that neither is taken for what is under test.
 */
@AutoService(Scenario.class)
public final class Calibrate implements Scenario {
  private static final int LAUNCHES = 20;
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("500ms");
  private static final Metric TIMER = Metric.lower("timer_ns", "timer", Formats.NANOS).uncharted();
  private static final Metric CALL =
      Metric.lower("jna_call_ns", "JNA call", Formats.NANOS).uncharted();
  private static final Latency LAUNCH = new Latency("launch", "launch");

  @Override
  public Spec spec() {
    return Spec.named(
            Calibration.SCENARIO,
            "Measures the multiply-add peak, what the harness costs, and how late the host makes a"
                + " busy thread.")
        .benchmark()
        .axes(Isa.AXIS, WINDOW)
        .needs(Isa::skipReason)
        .needs(params -> ResourceLimits.lackOfRoomFor(Cpu.usable(), 1, 0))
        .metrics(Calibration.PEAKS.toArray(Metric[]::new))
        .metrics(TIMER, CALL)
        .latencies(Calibration.JITTER, LAUNCH)
        .deadlines(
            params -> JmhTrial.deadlines(Duration.ZERO, params.value(WINDOW).multipliedBy(2)))
        .trials(3);
  }

  @Override
  public void run(Trial trial) {
    Duration brief =
        Collections.max(List.of(trial.value(WINDOW).dividedBy(4), Duration.ofMillis(50)));
    trial.record(CALL, 1e9 / JmhTrial.of(trial, CallBenchmark.class).runFor(brief).value("calls"));

    Child measured = trial.start(measuring(trial.params())).awaitSuccess();
    Calibration.PEAKS.forEach(peak -> trial.record(peak, measured.value(peak.name())));
    trial.record(TIMER, measured.value(TIMER.name()));
    trial.record(Calibration.JITTER, measured.latency(Calibration.JITTER.name()));

    for (int i = 0; i < LAUNCHES; i++) {
      long began = trial.clock().nanoTime();
      trial.start(idle()).awaitSuccess();
      trial.record(LAUNCH, Duration.ofNanos(trial.clock().nanoTime() - began));
    }
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return Optional.of(ShellTrial.of(ShellTrial.line(measuring(params)), NativeFile.CALIBRATE));
  }

  private static Launch measuring(Params params) {
    return params.passedTo(idle(), Isa.AXIS, WINDOW).option("threads", Cpu.usable());
  }

  /** Given no options, it only starts and ends. */
  private static Launch idle() {
    return Launch.withStatusLines("calibration", NativeFile.CALIBRATE);
  }
}
