package dev.shakedown.harness.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how a trial's processes are judged, with scripted events and a manual clock. */
class TrialProcessesTest {
  private static final Deadlines DEADLINES =
      new Deadlines(Duration.ofSeconds(10), Duration.ofSeconds(60));
  private static final Deadlines NO_STALL = new Deadlines(Deadlines.NEVER, DEADLINES.timeout());
  private static final Duration HOUR = Duration.ofHours(1);

  private final FakeWarden warden;
  private final long startNs;
  private TrialProcesses processes;

  TrialProcessesTest(@TempDir Path folder) {
    warden = new FakeWarden(folder);
    startNs = warden.clock.nanoTime();
  }

  @ParameterizedTest
  @CsvSource({
    "sleep=9.9,                                   OK,",
    "sleep=10.1,                                  HUNG, 10",
    "sleep=9 beat sleep=9 phase=next sleep=9,     OK,",
    "sleep=9 print sleep=9 print sleep=9,         OK,",
    "sleep=9 note=memory=1 sleep=9,               HUNG, 10",
    "work=20 beat hang,                           HUNG, 30",
    "idle sleep=25 beat,                          OK,",
    "idle sleep=15 beat hang,                     HUNG, 25",
    "work=59,                                     OK,",
    "work=61,                                     SLOW, 60"
  })
  void silenceForTheStallTimeIsAHangUnlessTheChildIsIdle(
      String steps, Outcome outcome, Long seconds) throws IOException {
    assertThat(run(DEADLINES, () -> start(steps).awaitSuccess())).isEqualTo(outcome);
    assertThat(secondsUntilTheFault()).isEqualTo(seconds);
  }

  @ParameterizedTest
  @CsvSource({
    "work=100,                 SLOW",
    "sleep=30.1 beat hang,     SLOW",
    "sleep=29.9 beat hang,     HUNG",
    "sleep=30.1 hold,          SLOW",
    "sleep=29.9 hold,          HUNG"
  })
  void theLastHalfOfTheTimeoutTellsSlowFromHung(String steps, Outcome outcome) throws IOException {
    assertThat(run(NO_STALL, () -> start(steps).awaitSuccess())).isEqualTo(outcome);
    assertThat(secondsUntilTheFault()).isEqualTo(60);
  }

  @Test
  void aBusyNeighbourDoesNotHideAHangAndAnIdleOneIsNotBlamed() throws IOException {
    run(
        DEADLINES,
        () -> {
          start("phase=resting hold");
          start("sleep=5 phase=stuck hang");
          start("phase=busy work=100").awaitSuccess();
        });
    assertThat(processes.fault().signature()).isEqualTo("job in stuck");
    assertThat(secondsUntilTheFault()).isEqualTo(15);
  }

  @Test
  void anIdleChildMustAnswerALineOfInput() throws IOException {
    Outcome outcome =
        run(
            DEADLINES,
            () -> {
              Child child = start("hold").awaitIdle();
              pauseUntilSecond(20);
              child.writeLine("go");
              child.awaitSuccess();
            });
    assertThat(outcome).isEqualTo(Outcome.HUNG);
    assertThat(secondsUntilTheFault()).isEqualTo(30);
  }

  @Test
  void anIdleChildThatIgnoresItsSignalHangsAndASecondSignalBuysNoTime() throws IOException {
    run(
        DEADLINES,
        () -> {
          Child child = start("phase=init hold").awaitIdle();
          pauseUntilSecond(20);
          child.signal(Signal.SIGINT);
          pauseUntilSecond(29);
          child.signal(Signal.SIGTERM);
          child.awaitExit();
        });
    assertThat(processes.fault().signature()).isEqualTo("job in init, after it was told to stop");
    assertThat(secondsUntilTheFault()).isEqualTo(30);
  }

  @ParameterizedTest
  @CsvSource({
    "work=55,          OK,",
    "hang,             HUNG, 3615",
    "work=100,         SLOW, 3660"
  })
  void timeSpentSuspendedCountsTowardsNeitherDeadline(String steps, Outcome outcome, Long seconds)
      throws IOException {
    warden.clock.after(Duration.ofSeconds(5), () -> warden.clock.suspend(HOUR));
    assertThat(run(DEADLINES, () -> start(steps).awaitSuccess())).isEqualTo(outcome);
    if (seconds != null) {
      assertThat(secondsUntilTheFault()).isBetween(seconds - 1, seconds);
    }
    assertThat(processes.wasSuspended()).isTrue();
  }

  @Test
  void aShortPauseIsNoSuspension() throws IOException {
    warden.clock.after(Duration.ofSeconds(5), () -> warden.clock.suspend(Duration.ofMillis(700)));
    run(DEADLINES, () -> start("hang").awaitSuccess());
    assertThat(secondsUntilTheFault()).isEqualTo(10);
    assertThat(processes.wasSuspended()).isFalse();
  }

  /** The first script ends the trial, and the second then goes on as it is being stopped. */
  @ParameterizedTest
  @CsvSource({
    "exit=1,              fault=wrong=late,   WRONG,   second",
    "raise=11,            fault=wrong=late,   WRONG,   second",
    "fault=wrong=early,   fault=error=late,   ERROR,   second",
    "fault=wrong=early,   fault=wrong=late,   WRONG,   first",
    "fault=wrong=early,   fault=hung=late,    WRONG,   first",
    "hang,                raise=11,           HUNG,    first",
    "work=100,            exit=1,             SLOW,    first",
    "exit=0,              raise=11,           CRASHED, second",
    "exit=0,              exit=1,             FAILED,  second"
  })
  void theWorstFaultWinsUnlessStoppingTheTrialCausedIt(
      String first, String second, Outcome outcome, String role) throws IOException {
    run(
        DEADLINES,
        () -> {
          processes.start(Launch.of("second", FakeWarden.script("hold " + second))).awaitIdle();
          processes.start(Launch.of("first", FakeWarden.script(first))).awaitSuccess();
        });
    assertThat(processes.fault())
        .extracting(Fault::outcome, Fault::role)
        .containsExactly(outcome, role);
  }

  @Test
  void anExpectedFaultExcusesTheExitThatFollowsItButNotACrash() throws IOException {
    Predicate<Fault> exhausted = fault -> fault.outcome() == Outcome.EXHAUSTED;
    assertThat(
            run(
                DEADLINES,
                () -> start("fault=exhausted=full exit=1").expectFault(exhausted).awaitExit()))
        .isEqualTo(Outcome.OK);
    assertThat(
            run(
                DEADLINES,
                () -> start("fault=exhausted=full raise=11").expectFault(exhausted).awaitExit()))
        .isEqualTo(Outcome.CRASHED);
    assertThat(run(DEADLINES, () -> start("exit=1").expectFault(exhausted).awaitExit()))
        .isEqualTo(Outcome.FAILED);
  }

  @ParameterizedTest
  @CsvSource({
    "false, phase=allocation hang, abandon",
    "true,  phase=context hang,    abandon",
    "true,  phase=allocation hang, stop",
    "false, work=100,              stop"
  })
  void aHungChildGetsNoTimeToFinishUnlessASignalCouldHangMps(
      boolean mpsClient, String steps, String verb) throws IOException {
    Launch launch =
        Launch.of("job", FakeWarden.script(steps))
            .with(mpsClient ? StopTimeouts.forMpsClient(HOUR) : StopTimeouts.DEFAULT);
    run(DEADLINES, () -> processes.start(launch).awaitSuccess());
    assertThat(warden.verbs).containsExactly("start", verb);
  }

  @Test
  void aKeeperThatNeverAnswersIsGivenUpAsASurvivor() throws IOException {
    assertThat(run(DEADLINES, () -> start("hold hang").awaitIdle())).isEqualTo(Outcome.ERROR);
    assertThat(processes.hasSurvivors()).isTrue();
    assertThat(secondsUntilTheFault()).isEqualTo(2 * StopTimeouts.DEFAULT.total().toSeconds());
  }

  private Outcome run(Deadlines deadlines, Runnable body) throws IOException {
    processes = new TrialProcesses(warden.supervisor, deadlines, () -> false);
    try {
      body.run();
    } catch (TrialEnded e) {
      processes.fail(e.fault());
    }
    processes.close();
    return processes.fault() == null ? Outcome.OK : processes.fault().outcome();
  }

  private Child start(String steps) {
    return processes.start(Launch.of("job", FakeWarden.script(steps)));
  }

  private void pauseUntilSecond(int second) {
    processes.pauseUntil(startNs + TimeUnit.SECONDS.toNanos(second));
  }

  private Long secondsUntilTheFault() {
    if (processes.fault() == null) {
      return null;
    }
    return TimeUnit.NANOSECONDS.toSeconds(processes.history().faultAtNs() - startNs);
  }
}
