package dev.shakedown.harness.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.Axis;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.TrialFixture;
import dev.shakedown.harness.evidence.ProcessInspector;
import dev.shakedown.harness.monitor.Observations;
import dev.shakedown.harness.monitor.TrialMonitor;
import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a trial calls its monitors, whatever they watch. */
class TrialMonitorTest {
  private static final Fault FOUND = Fault.of(Outcome.FAILED, "the fan stopped");

  private final TrialFixture fixture = new TrialFixture();
  private final List<String> calls = new ArrayList<>();

  @AfterEach
  void closeFixture() throws IOException {
    fixture.close();
  }

  @Test
  void aFaultThatAPollFindsStopsTheTrialAfterItsProcessesAreInspected() throws IOException {
    TrialResult result =
        fixture.run(
            trial -> {
              Child child = trial.start(TrialFixture.shell("sleep 600"));
              long pid = child.pid();
              trial.addMonitor(
                  new TrialMonitor() {
                    @Override
                    public Optional<Fault> poll() {
                      return Optional.of(FOUND);
                    }

                    @Override
                    public Map<String, String> inspect(ProcessInspector inspector) {
                      return Map.of("alive.txt", "" + TrialFixture.isAlive(pid));
                    }
                  });
              child.awaitSuccess();
            });

    assertThat(result.fault()).isEqualTo(FOUND);
    assertThat(result.evidence()).containsEntry("alive.txt", "true");
  }

  @ParameterizedTest
  @CsvSource({"FINDING, true", "XID, false"})
  void aTrialWaitsForStacksUnlessItsGpuHasFailed(Cause cause, boolean hasStacks)
      throws IOException {
    fixture.assumeInstalled("eu-stack");
    TrialResult result =
        fixture.run(
            trial -> {
              trial.start(TrialFixture.misbehave("phase=work hang")).awaitPhase("work");
              throw new TrialEnded(FOUND.withCause(cause));
            });

    String processes = result.evidence().get("processes.txt");
    assertThat(processes).contains("misbehave");
    assertThat(processes.contains("#0")).isEqualTo(hasStacks);
  }

  @Test
  void anExpectedExhaustionDoesNotHideAMonitorsFault() throws IOException {
    Spec spec =
        Spec.named("test", "Tests.").expectsExhaustionAlong(Axis.count("load", "load", 1, 2));
    TrialResult result =
        fixture.run(
            spec,
            TrialFixture.LONG_DEADLINES,
            trial -> {
              trial.addMonitor(noting("fan", FOUND));
              throw new TrialEnded(Outcome.EXHAUSTED, "no slot is left");
            });

    assertThat(result.fault()).isEqualTo(FOUND);
  }

  @Test
  void monitorsFinishAndCloseInReverseEvenIfTheTrialIsInterrupted() throws IOException {
    TrialResult result =
        fixture.run(
            trial -> {
              trial.addMonitor(noting("outer", null));
              trial.addMonitor(noting("inner", null));
              throw new CancellationException();
            });

    assertThat(result.interrupted()).isTrue();
    assertThat(calls).containsExactly("finish inner", "finish outer", "close inner", "close outer");
  }

  @ParameterizedTest
  @CsvSource({"true, ERROR", "false, FAILED"})
  void aMonitorThatThrowsHidesNoFailureAndLetsTheOthersFinish(String command, Outcome outcome)
      throws IOException {
    TrialResult result =
        fixture.run(
            trial -> {
              trial.addMonitor(noting("outer", null));
              trial.addMonitor(
                  new TrialMonitor() {
                    @Override
                    public Optional<Fault> finish(Fault failure, Observations observations) {
                      throw new IllegalStateException("a planted bug");
                    }
                  });
              trial.start(TrialFixture.shell(command)).awaitSuccess();
            });

    assertThat(result.outcome()).isEqualTo(outcome);
    assertThat(result.evidence().get("shakedown.txt")).contains("a planted bug");
    assertThat(calls).contains("finish outer");
  }

  private TrialMonitor noting(String name, Fault foundAtEnd) {
    return new TrialMonitor() {
      @Override
      public Optional<Fault> finish(Fault failure, Observations observations) {
        calls.add("finish " + name);
        return Optional.ofNullable(foundAtEnd);
      }

      @Override
      public void close() {
        calls.add("close " + name);
      }
    };
  }
}
