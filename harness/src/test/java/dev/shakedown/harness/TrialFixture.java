package dev.shakedown.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.monitor.TrialMonitors;
import dev.shakedown.harness.plan.ScenarioDefinition;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Clock;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.run.ScenarioMonitors;
import dev.shakedown.harness.run.TrialExecutor;
import dev.shakedown.harness.run.TrialResult;
import dev.shakedown.nativekernels.NativeFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the body of a trial against real processes. */
public final class TrialFixture implements AutoCloseable {
  /** These are so long that no test reaches them. */
  public static final Deadlines LONG_DEADLINES =
      new Deadlines(Duration.ofSeconds(60), Duration.ofSeconds(120));

  /** These are short where a test must wait for them, and long where it must never reach them. */
  public static final StopTimeouts SHORT_STOP_TIMEOUTS =
      new StopTimeouts(
          Duration.ofMillis(200),
          Duration.ofMillis(100),
          Duration.ofMillis(300),
          Duration.ofSeconds(30));

  public final Host host = Host.local();
  public final Supervisor supervisor;
  public final Cancellation cancellation;

  public TrialFixture() {
    Clock clock = host.clock();
    cancellation = new Cancellation(clock);
    try {
      supervisor = Supervisor.open(clock);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The steps are those of {@code misbehave.c}. */
  public static Launch misbehave(String steps) {
    String program =
        NativeFile.WARDEN.path().getParent().resolveSibling("fixtures/misbehave").toString();
    return Launch.withStatusLines(
            "job", Stream.concat(Stream.of(program), Stream.of(steps.split(" "))).toList())
        .with(SHORT_STOP_TIMEOUTS);
  }

  public static Launch shell(String script) {
    return Launch.of("job", List.of("sh", "-c", script)).with(SHORT_STOP_TIMEOUTS);
  }

  public static Scenario scenario(Spec spec, Consumer<Trial> body) {
    return new Scenario() {
      @Override
      public Spec spec() {
        return spec;
      }

      @Override
      public void run(Trial trial) {
        body.accept(trial);
      }
    };
  }

  public static ScenarioDefinition definitionOf(Spec spec) {
    return new ScenarioDefinition(scenario(spec, trial -> {}));
  }

  /** A zombie has ended, though an init that does not reap may keep it listed. */
  public static boolean isAlive(long pid) {
    try {
      return !Files.readString(Path.of("/proc/" + pid + "/stat")).matches("(?s).*\\) [ZX] .*");
    } catch (IOException gone) {
      return false;
    }
  }

  public TrialResult run(Consumer<Trial> body) throws IOException {
    return run(LONG_DEADLINES, body);
  }

  public TrialResult run(Deadlines deadlines, Consumer<Trial> body) throws IOException {
    return run(Spec.named("test", "Tests."), deadlines, body);
  }

  public TrialResult run(Spec spec, Deadlines deadlines, Consumer<Trial> body) throws IOException {
    ScenarioDefinition definition = new ScenarioDefinition(scenario(spec, body));
    Params params = new Params(host, Map.of());
    try (TrialMonitors monitors = new TrialMonitors()) {
      new ScenarioMonitors(definition, params, deadlines, supervisor, cancellation).addTo(monitors);
      return new TrialExecutor(supervisor, cancellation)
          .execute(definition, params, new PointHistory(), 1, deadlines, monitors);
    }
  }

  /**
   * Runs a body that makes assertions. One that fails makes the trial an error, which this reports.
   */
  public void runClean(Consumer<Trial> body) throws IOException {
    assertThat(run(body).fault()).isNull();
  }

  /** Skips the test unless the program is on the PATH. */
  public void assumeInstalled(String program) throws IOException {
    TrialResult result = run(trial -> trial.start(shell("command -v " + program)).awaitSuccess());
    assumeTrue(result.fault() == null, program + " is not installed");
  }

  @Override
  public void close() throws IOException {
    supervisor.close();
  }
}
