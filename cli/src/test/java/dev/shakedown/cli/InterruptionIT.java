package dev.shakedown.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests runs that are signalled, suspended, killed and resumed. */
class InterruptionIT extends AbstractIT {
  private static final String CHURN =
      "run churn.restart -p stop=sigint,sigkill --trials 60 --seed 9 --json ";
  private static final String ENDLESS = " -p window=1h --trials 1 --out run --json";

  @ParameterizedTest
  @CsvSource({"INT,130", "TERM,143", "HUP,129"})
  void aSignalSavesAndReportsTheRunSoFar(String signal, int status) throws Exception {
    try (User.Running running = user.start("run churn.restart --duration 1h --out run --json")) {
      User.await("some trials", () -> user.trialRows("run").size() >= 5);
      running.signal(signal);
      JsonNode summary = running.finish().expect(status).json();
      assertThat(summary.get("state").asText()).isEqualTo("interrupted");
      assertThat(summary.get("verdict").asText()).isEqualTo("inconclusive");
      assertThat(summary.at("/results/0/outcomes"))
          .hasToString("{\"ok\":" + user.trialRows("run").size() + "}");
    }
    assertThat(user.home.resolve("run/report.html")).content().contains("was interrupted");
  }

  @Test
  void afterSigkillAndATornLineResumeNeitherRepeatsNorLosesATrial() throws Exception {
    try (User.Running running = user.start(CHURN + "--out run")) {
      User.await("some trials", () -> user.trialRows("run").size() >= 5);
      running.signal("KILL");
      running.finish();
    }
    user.awaitNoProcesses();
    user.assertNothingIsLeft();
    List<String> before = user.trialRows("run");
    Files.writeString(
        user.home.resolve("run/trials.csv"), "999,0,1,churn.res", StandardOpenOption.APPEND);
    Files.writeString(
        user.home.resolve("run/latency.hlog"), "Tag=999/restart,1", StandardOpenOption.APPEND);

    assertThat(user.run("report run --json").expect(3).json().get("state").asText())
        .isEqualTo("interrupted");
    assertThat(user.run("run --resume run --trials 7").expect(2).err())
        .contains("these options differ");
    JsonNode summary = user.run("run --resume run --json").expect(0).json();

    assertThat(summary.get("state").asText()).isEqualTo("complete");
    assertThat(summary.get("results"))
        .allMatch(result -> result.at("/latencies/restart/count").asInt() == 60);
    assertThat(user.trialRows("run")).hasSize(120).startsWith(before.toArray(String[]::new));
    assertThat(user.trialRows("run"))
        .map(row -> List.of(row.split(",")).subList(1, 3))
        .doesNotHaveDuplicates();

    assertThat(user.run(CHURN + "--resume run").expect(0).err()).contains("already complete");
    assertThat(user.run(CHURN + "--out run").expect(2).err()).contains("already holds a run");
    assertThat(user.trialRows("run")).hasSize(120);
  }

  @ParameterizedTest
  @CsvSource({
    "msg.pingpong -p transport=shm -p bytes=8 -p pairs=2,shakedown-peer",
    "churn.storm,shakedown-client"
  })
  void sigkillOfTheJvmInMidTrialLeavesNothing(String scenario, String program) throws Exception {
    try (User.Running running = user.start("run " + scenario + ENDLESS)) {
      User.await("the trial's processes", () -> user.processesOf(program).size() >= 2);
      running.signal("KILL");
      running.finish();
    }
    user.awaitNoProcesses();
  }

  @Test
  void aLiveRunCanBeReportedButNotResumed() throws Exception {
    try (User.Running running = user.start("run share.scaling -p clients=1" + ENDLESS)) {
      User.await("the client", () -> !user.processesOf("shakedown-client").isEmpty());
      assertThat(user.run("report run --json").expect(3).json().get("state").asText())
          .isEqualTo("running");
      assertThat(user.run("run --resume run").expect(2).err()).contains("still going");
      running.signal("TERM");
      running.finish().expect(143);
    }
    Path header = user.home.resolve("run/run.json");
    Files.writeString(
        header, Files.readString(header).replaceFirst("(\"host.name\" : \")", "$1another-"));
    assertThat(user.run("run --resume run").expect(2).err()).contains("would mix two systems");
  }

  @ParameterizedTest
  @CsvSource({
    "share.scaling -p clients=2,shakedown-client",
    "msg.pingpong -p transport=unix -p bytes=8 -p pairs=2,shakedown-peer"
  })
  void aSchedulerThatSignalsEveryProcessCausesNoFalseCrash(String scenario, String program)
      throws Exception {
    try (User.Running running = user.start("run " + scenario + ENDLESS)) {
      User.await("the children", () -> user.processesOf(program).size() == 2);
      // Shakedown gets its signal last, so that it sees its children die first.
      user.processes().stream()
          .sorted(Comparator.comparing(process -> process.pid() == running.process().pid()))
          .forEach(ProcessHandle::destroy);
      assertThat(running.finish().expect(143).json().get("verdict").asText())
          .isEqualTo("inconclusive");
    }
  }

  @ParameterizedTest
  @CsvSource({"USR1,138", "USR2,140", "XCPU,152"})
  void slurmsOtherSignalsToEveryProcessEndTheRunInOrder(String signal, int status)
      throws Exception {
    user.writeScript(
        "job.sh", "ulimit -c 0; [ $SHAKEDOWN_TRIAL -le 2 ] || { touch began; exec sleep 600; }");
    try (User.Running running = user.start("hunt --out run --json -- ./job.sh")) {
      User.await("the third trial", () -> Files.exists(user.home.resolve("began")));
      String others =
          running.process().descendants().map(each -> " " + each.pid()).collect(joining());
      user.shell("kill -" + signal + others + " " + running.process().pid());
      assertThat(running.finish().expect(status).result().get("outcomes"))
          .hasToString("{\"ok\":2}");
    }
    assertThat(user.home.resolve("run/report.html")).exists();
  }

  @Test
  void aSuspensionIsNoHangAndCountsInNoLatencyAndNoDuration() throws Exception {
    try (User.Running running =
        user.start("run churn.restart --duration 3s --stall 4s --out run --json")) {
      User.await("some trials", () -> user.trialRows("run").size() >= 2);
      running.signal("STOP");
      Thread.sleep(5000);
      running.signal("CONT");
      JsonNode summary = running.finish().expect(0).json();
      assertThat(summary.at("/results/0/latencies/restart/max_ns").asDouble()).isLessThan(5e9);
      assertThat(summary.get("elapsed_ns").asDouble()).isLessThan(5e9);
    }
  }
}
