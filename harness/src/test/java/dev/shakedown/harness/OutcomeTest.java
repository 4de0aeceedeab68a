package dev.shakedown.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.process.Child;
import dev.shakedown.harness.process.Deadlines;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.Signal;
import dev.shakedown.harness.process.StopTimeouts;
import dev.shakedown.harness.process.TrialEnded;
import dev.shakedown.harness.run.TrialResult;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Metric;
import dev.shakedown.results.model.MetricKey;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Subject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Proves each outcome with a real program that misbehaves on request. {@code TrialProcessesTest}
 * has the cases that depend on time.
 */
class OutcomeTest {
  private static final Duration LONG = Duration.ofSeconds(60);

  @AutoClose private final TrialFixture fixture = new TrialFixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          work=30                       | OK        |
          exit=3                        | FAILED    | job in work exited with status 3
          exit=139                      | FAILED    | job in work exited with status 139
          exit=0                        | FAILED    | job in work exited before it had finished
          fault=failed                  | FAILED    | job: planted
          fault=wrong                   | WRONG     | job: planted
          fault=exhausted               | EXHAUSTED | job: planted
          fault=error                   | ERROR     | job: planted
          raise=11                      | CRASHED   | job in work died of SIGSEGV
          raise=9                       | CRASHED   | job in work died of SIGKILL
          daemon=stays                  | LEAKED    | job left misbehave running
          daemon=stays exit=1           | FAILED    | job in work exited with status 1
          daemon=crashes hang           | CRASHED   | a process under job died of SIGSEGV
          """)
  void whatAProgramDoes(String steps, Outcome outcome, String signature) throws IOException {
    TrialResult result =
        fixture.run(
            trial -> trial.start(TrialFixture.misbehave("phase=work " + steps)).awaitSuccess());
    assertThat(result.outcome()).isEqualTo(outcome);
    assertThat(result.fault() == null ? null : result.fault().signature()).isEqualTo(signature);
  }

  @Test
  void aHelperThatSoonFollowsItsParentIsNoLeak() throws IOException {
    fixture.runClean(
        trial ->
            trial
                .start(
                    TrialFixture.misbehave("daemon=leaves")
                        .with(new StopTimeouts(LONG, LONG, LONG, LONG)))
                .awaitSuccess());
  }

  @ParameterizedTest
  @ValueSource(strings = {"raise=19", "ignore=15 hang"})
  void noProgressForTheStallIsAHang(String steps) throws IOException {
    TrialResult result =
        fixture.run(
            new Deadlines(Duration.ofSeconds(1), LONG),
            trial -> trial.start(TrialFixture.misbehave("phase=wait " + steps)).awaitSuccess());
    assertThat(result.outcome()).isEqualTo(Outcome.HUNG);
    assertThat(result.fault().signature()).isIn("job in wait", "job");
  }

  @Test
  void progressAndIdlenessOutlastTheStall() throws IOException {
    TrialResult result =
        fixture.run(
            new Deadlines(Duration.ofSeconds(2), LONG),
            trial -> {
              trial.start(TrialFixture.misbehave("hold"));
              Child printing =
                  trial.start(TrialFixture.shell("for i in $(seq 25); do echo; sleep 0.1; done"));
              trial.start(TrialFixture.misbehave("work=2500")).awaitSuccess();
              printing.awaitSuccess();
            });
    assertThat(result.fault()).isNull();
  }

  @Test
  void anIdleProgramThatIgnoresItsSignalHangs() throws IOException {
    Launch deaf =
        TrialFixture.misbehave("ignore=2 phase=init hold")
            .signalledIn("init", Duration.ZERO, Signal.SIGINT);
    TrialResult result =
        fixture.run(
            new Deadlines(Duration.ofSeconds(1), LONG), trial -> trial.start(deaf).awaitExit());
    assertThat(result.fault().signature()).isEqualTo("job in init, after it was told to stop");
  }

  @Test
  void aCrashOnTheWayDownDoesNotHideWhyTheTrialWasStopped() throws IOException {
    Launch fragile =
        TrialFixture.misbehave("hold raise=11").with(new StopTimeouts(LONG, LONG, LONG, LONG));
    TrialResult stopped =
        fixture.run(
            trial -> {
              trial.start(fragile).awaitIdle();
              throw new TrialEnded(Outcome.HUNG, "planted");
            });
    assertThat(stopped.outcome()).isEqualTo(Outcome.HUNG);
    assertThat(fixture.run(trial -> trial.start(fragile).awaitIdle()).outcome())
        .isEqualTo(Outcome.CRASHED);
  }

  @Test
  void shakedownsOwnFaultsAreErrors() throws IOException {
    Metric speed = Metric.higher("speed", "speed", Metric.PER_SECOND);
    assertThat(
            fixture
                .run(
                    trial ->
                        trial.start(Launch.of("job", List.of("/no/such/program"))).awaitSuccess())
                .fault())
        .extracting(Fault::outcome, Fault::cause, Fault::code, Fault::signature)
        .containsExactly(
            Outcome.ERROR,
            Cause.CANNOT_START,
            2,
            "cannot start job: exec: No such file or directory");
    assertThat(
            fixture
                .run(trial -> trial.start(TrialFixture.misbehave("exit=127")).awaitSuccess())
                .outcome())
        .isEqualTo(Outcome.ERROR);
    assertThat(
            fixture
                .run(trial -> trial.start(TrialFixture.misbehave("fault=ok")).awaitSuccess())
                .fault()
                .detail())
        .contains("malformed");
    assertThat(fixture.run(trial -> trial.record(speed, 1)).outcome()).isEqualTo(Outcome.ERROR);
    assertThat(
            fixture
                .run(
                    Spec.named("test", "Tests.").metrics(speed),
                    TrialFixture.LONG_DEADLINES,
                    trial -> {})
                .fault()
                .detail())
        .contains("did not record speed");
  }

  @Test
  void aFailedTrialKeepsItsMetricsAndHasEvidence() throws IOException {
    Metric speed = Metric.higher("speed", "speed", Metric.PER_SECOND);
    TrialResult result =
        fixture.run(
            Spec.named("test", "Tests.").metrics(speed),
            TrialFixture.LONG_DEADLINES,
            trial -> {
              trial.record(speed, 1e9);
              trial.start(TrialFixture.misbehave("say=innocent")).awaitSuccess();
              trial.start(TrialFixture.misbehave("say=guilty fault=wrong")).awaitSuccess();
            });
    assertThat(result.metrics()).containsOnly(Map.entry(MetricKey.of("speed"), 1e9));
    assertThat(result.evidence().get("1-job.txt")).contains("\nguilty\n");
    assertThat(result.evidence().get("2-job.txt")).contains("\ninnocent\n");
  }

  @Test
  void anInterruptedTrialKeepsItsMetricsAndLeavesNoProcess() throws IOException {
    Metric speed = Metric.higher("speed", "speed", Metric.PER_SECOND);
    AtomicLong pid = new AtomicLong();
    TrialResult result =
        fixture.run(
            Spec.named("test", "Tests.").metrics(speed),
            TrialFixture.LONG_DEADLINES,
            trial -> {
              trial.record(speed, Subject.gpu("3"), 7);
              Child child = trial.start(TrialFixture.misbehave("hang"));
              pid.set(child.pid());
              fixture.cancellation.request();
              child.awaitSuccess();
            });
    assertThat(result.interrupted()).isTrue();
    assertThat(result.metrics())
        .containsOnly(Map.entry(new MetricKey("speed", Subject.gpu("3")), 7.0));
    assertThat(TrialFixture.isAlive(pid.get())).isFalse();
  }
}
