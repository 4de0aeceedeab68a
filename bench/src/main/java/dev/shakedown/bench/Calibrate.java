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
 * Measures the host and Shakedown itself. The other results are read against these, so that a noisy
 * host or the cost of measuring is not blamed on the system under test.
 */
@AutoService(Scenario.class)
public final class Calibrate implements Scenario {
  private static final Axis<Duration> WINDOW = Clients.WINDOW.byDefault("500ms");

  private static final Metric TIMER =
      Metric.lower("timer_ns", "clock read", Formats.NANOS).uncharted();
  private static final Metric JNA_CALL =
      Metric.lower("jna_call_ns", "JNA call", Formats.NANOS).uncharted();
  private static final Latency LAUNCH = new Latency("launch", "process launch");

  private static final int LAUNCHES = 20;
  private static final Duration MIN_JNA_WINDOW = Duration.ofMillis(50);

  @Override
  public Spec spec() {
    return Spec.named(
            Calibration.SCENARIO,
            "Measures the CPU's multiply-add peak, the host's scheduling jitter and Shakedown's own"
                + " overhead.")
        .benchmark()
        .axes(Isa.AXIS, WINDOW)
        .needs(Isa::skipReason)
        .needs(params -> ResourceLimits.lackOfRoomFor(Cpu.usableCount(), 1, 0))
        .metrics(Calibration.PEAKS.toArray(Metric[]::new))
        .metrics(TIMER, JNA_CALL)
        .latencies(Calibration.JITTER, LAUNCH)
        .deadlines(
            params -> JmhTrial.deadlines(Duration.ZERO, params.value(WINDOW).multipliedBy(2)))
        .trials(3);
  }

  @Override
  public void run(Trial trial) {
    measureJnaCall(trial);
    measureHost(trial);
    measureLaunches(trial);
  }

  @Override
  public Optional<ShellTrial> inShell(Params params) {
    return Optional.of(ShellTrial.of(ShellTrial.line(hostProgram(params)), NativeFile.CALIBRATE));
  }

  private static void measureJnaCall(Trial trial) {
    Duration window = Collections.max(List.of(trial.value(WINDOW).dividedBy(4), MIN_JNA_WINDOW));
    Child fork = JmhTrial.of(trial, CallBenchmark.class).runFor(window);
    trial.record(JNA_CALL, 1e9 / fork.value("calls"));
  }

  private static void measureHost(Trial trial) {
    Child program = trial.start(hostProgram(trial.params())).awaitSuccess();
    for (Metric peak : Calibration.PEAKS) {
      trial.record(peak, program.value(peak.name()));
    }
    trial.record(TIMER, program.value(TIMER.name()));
    trial.recordFrom(program, Calibration.JITTER);
  }

  private static void measureLaunches(Trial trial) {
    for (int i = 0; i < LAUNCHES; i++) {
      long startNs = trial.clock().nanoTime();
      trial.start(emptyProgram()).awaitSuccess();
      trial.record(LAUNCH, Duration.ofNanos(trial.clock().nanoTime() - startNs));
    }
  }

  private static Launch hostProgram(Params params) {
    return params.passedTo(emptyProgram(), Isa.AXIS, WINDOW).option("threads", Cpu.usableCount());
  }

  /** Without options, the calibration program only starts and exits. */
  private static Launch emptyProgram() {
    return Launch.withStatusLines("calibration", NativeFile.CALIBRATE);
  }
}
