package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import java.nio.file.Files;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The GPU scenarios under the emulator: clean, and with each fault that they must catch. */
class GpuScenarioIT extends AbstractIT {
  private static final String ONE_SHORT_TRIAL = " -p window=50ms --trials 1 --out run --json";

  @ParameterizedTest
  @ValueSource(strings = {"418", "580"})
  void everyScenarioPassesOnEitherDriverAndSaysThatItIsEmulated(String driver) throws Exception {
    JsonNode summary =
        user.withCharts()
            .emulate(
                "--gpus 2 --driver " + driver,
                "run nbody.cuda gpu.launch gpu.copy gpu.ipc discovery.storm churn.restart"
                    + " churn.storm share.scaling -p gpu=1 -p sharing=time-slice -p bodies=301 -p"
                    + " bytes=1001 -p clients=2 -p concurrency=3 -p stop=exit,sigkill -p"
                    + " phase=init,context,module,allocation,compute,teardown,random"
                    + ONE_SHORT_TRIAL)
            .expect(0)
            .json();
    assertThat(summary.get("results"))
        .hasSize(28)
        .allMatch(
            result -> result.at("/outcomes/ok").asInt() == 1 && result.get("flags").isEmpty());
    JsonNode metrics = summary.at("/results/1/metrics");
    double onDevice = metrics.at("/device_interactions_per_second/value").asDouble();
    assertThat(onDevice)
        .isGreaterThanOrEqualTo(metrics.at("/interactions_per_second/value").asDouble());
    assertThat(metrics.at("/gflops/value").asDouble())
        .isCloseTo(onDevice * 30 / 1e9, withinPercentage(1e-6));
    assertThat(summary.at("/results/0/gpu_uuid").asText())
        .isEqualTo(RunFolder.open(user.home.resolve("run")).header().gpuFact("1", "uuid"));
    assertThat(
            user.shell(
                    "cd run;  grep -Li emulated summary.* junit.xml metrics.prom report.html"
                        + " charts/*.svg")
                .out())
        .isEmpty();
    assertThat(user.home.resolve("run/charts/telemetry-sm_mhz.svg")).exists();
    assertThat(summary.get("emulated").asBoolean()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          wrong-result                  | nbody.cuda -p bodies=301                         | wrong   | differ from the FP64 reference
          wrong-block                   | nbody.cuda -p bodies=301 -p precision=fp32       | wrong   | differs when other blocks compute it
          wrong-result                  | share.scaling -p sharing=time-slice -p clients=1 | wrong   | differ from the FP64 reference
          lost-launch                   | share.scaling -p sharing=time-slice -p clients=1 -p bodies=64 | wrong | is not where a step
          crash:cuLaunchKernel          | nbody.cuda -p bodies=301 -p precision=fp32       | crashed | died of SIGSEGV
          lost-launch                   | gpu.launch                                       | wrong   | a launch was lost
          wrong-copy                    | gpu.copy gpu.ipc -p bytes=1001                   | wrong   | is corrupt
          lost-copy                     | gpu.copy gpu.ipc -p bytes=1001                   | wrong   | message
          error:cuModuleLoadDataEx      | gpu.launch                                       | failed  | cuModuleLoadDataEx: CUDA_ERROR_UNKNOWN
          crash:cuCtxCreate_v2          | gpu.launch                                       | crashed | in setup (cuCtxCreate_v2) died of SIGSEGV
          hang:cuLaunchKernel           | gpu.launch --stall 2s                            | hung    | in measurement
          xid                           | gpu.launch                                       | failed  | Xid 31 on GPU 0
          xid:45                        | gpu.launch                                       | failed  | Xid 45 on GPU 0
          ecc                           | gpu.launch                                       | failed  | an uncorrected ECC error
          crash:nvmlEventSetWait_v2     | gpu.launch                                       | crashed | telemetry in nvmlEventSetWait_v2
          """)
  void aPlantedFaultIsCaughtAndGivesNoFigure(
      String fault, String points, String outcome, String says) throws Exception {
    JsonNode results =
        user.emulate("--fault " + fault, "run " + points + ONE_SHORT_TRIAL)
            .expect(1)
            .json()
            .get("results");
    assertThat(results)
        .isNotEmpty()
        .allSatisfy(
            result -> {
              assertThat(result.at("/outcomes/" + outcome).asInt())
                  .as(result.toString())
                  .isEqualTo(1);
              assertThat(result.at("/signatures/0/detail").asText()).contains(says);
              assertThat(result.get("metrics")).isEmpty();
              assertThat(result.get("latencies")).isEmpty();
            });
  }

  @Test
  void theXidsOfOurOwnKillsAreExcusedAndAnyOtherFailsExactlyItsTrial() throws Exception {
    JsonNode summary =
        user.emulate(
                "--fault xid=0.15 --log planted",
                "run churn.restart -p sharing=time-slice -p bodies=600 --trials 30 --out run"
                    + " --json")
            .expect(1)
            .json();
    assertThat(summary.at("/gpus/0/xids/45").asInt()).isPositive();
    assertThat(summary.at("/gpus/0/xids/31").asInt())
        .isEqualTo(Files.readAllLines(user.home.resolve("planted")).size());
    assertThat(trials())
        .allMatch(
            trial ->
                (trial.fault() != null)
                    == GpuSample.values(trial.telemetry(), GpuField.XID)
                        .anyMatch(xid -> xid == 31));
  }

  @Test
  void aDriverThatWillNotStartFailsTheRunAndIsNoSkip() throws Exception {
    JsonNode summary =
        user.emulate(
                "--fault error:cuInit",
                "run gpu.launch discovery.storm -p concurrency=1" + ONE_SHORT_TRIAL)
            .expect(1)
            .json();
    assertThat(summary.at("/problems/0").asText()).contains("cuInit");
    assertThat(summary.get("results"))
        .allMatch(result -> result.at("/outcomes/failed").asInt() == 1);
  }

  @Test
  void aGpuThatCannotTellOfItsMemorysHealthFailsTheRun() throws Exception {
    assertThat(
            user.emulate(
                    "--fault error:nvmlDeviceGetTotalEccErrors", "run gpu.launch" + ONE_SHORT_TRIAL)
                .expect(1)
                .json()
                .at("/problems/0")
                .asText())
        .contains("NVML_ERROR_UNKNOWN");
  }

  /** Either the first probe or one of the forty later ones has the other UUID, and not all do. */
  @Test
  void probesThatDisagreeAreWrong() throws Exception {
    assertThat(
            user.emulate(
                    "--fault wrong-uuid=0.5",
                    "run discovery.storm -p concurrency=40 --trials 1 --json")
                .expect(1)
                .result()
                .at("/signatures/0/text")
                .asText())
        .isEqualTo("CUDA probes disagree");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --fault throttle --fault slow-link       | throttled slow-link
          --fault power-cap                        |
          --fault missing:nvmlDeviceRegisterEvents | unwatched
          """)
  void doubtfulFiguresKeepTheirFlagEvenWhereTheCauseIsAllowed(String faults, String flags)
      throws Exception {
    JsonNode result =
        user.emulate(
                faults,
                "run gpu.launch -p window=1s --trials 1 --json --allow thermal-slowdown --allow"
                    + " unwatched")
            .expect(0)
            .result();
    assertThat(String.join(" ", result.get("flags").findValuesAsText("kind")))
        .isEqualTo(Objects.toString(flags, ""));
  }

  @Test
  void aFigureBesideAForeignProcessIsFlaggedButNotOneOnTheNextMigDevice() throws Exception {
    user.writeScript(
        "job.sh",
        """
        mkfifo hold; %s/native-kernels/target/native/shakedown-client backend=cuda hold=module <hold >said &
        exec 9>hold; until grep -q idle said; do sleep 0.01; done
        "$SHAKEDOWN" run gpu.launch %s; exec 9>&-; wait\
        """
            .formatted(User.CHECKOUT, ONE_SHORT_TRIAL));
    assertThat(user.shell(User.emulated("--mig 2", "./job.sh")).json().get("results"))
        .map(
            result ->
                result.at("/params/gpu").asText()
                    + " "
                    + result.get("flags").findValuesAsText("kind"))
        .containsExactly("0:0 [foreign-process]", "0:1 []");
  }

  @Test
  void inExclusiveModeOnlyThePointsWithSeveralContextsAreSkipped() throws Exception {
    assertThat(
            user.emulate(
                    "--exclusive",
                    "run gpu.ipc share.scaling churn.restart -p bytes=8 -p sharing=time-slice -p"
                        + " clients=1,2 -p bodies=64"
                        + ONE_SHORT_TRIAL)
                .expect(3)
                .json()
                .get("results"))
        .map(
            result ->
                result.get("skipped").asText().contains("exclusive-process mode")
                    + " "
                    + result.get("outcomes"))
        .containsExactly("true {}", "false {\"ok\":1}", "true {}", "false {\"ok\":1}");
  }

  @Test
  void aGpuIsChosenByIndexOrUuidAndOnlyIfItIsAllotted() throws Exception {
    JsonNode gpus = user.emulate("--gpus 3", "doctor --json").json().get("gpus");
    String last = gpus.at("/2/uuid").asText();
    user.with("CUDA_VISIBLE_DEVICES", last + "," + gpus.at("/0/uuid").asText());
    JsonNode results =
        user.emulate(
                "--gpus 3", "run gpu.launch -p gpu=1," + last.substring(0, 10) + ONE_SHORT_TRIAL)
            .expect(3)
            .json()
            .get("results");
    assertThat(results.at("/0/skipped").asText())
        .endsWith("allotted to this process, which are 0, 2");
    assertThat(results.at("/1/params/gpu").asText()).isEqualTo("2");
    assertThat(trials().get(0).telemetry()).allMatch(sample -> sample.gpu().equals("2"));
  }

  @Test
  void anInterruptedRunResumesOnlyOnTheSameDriver() throws Exception {
    try (User.Running running =
        user.startShell(
            User.emulated(
                "", "\"$SHAKEDOWN\" run gpu.launch -p window=200ms --trials 6 --out run"))) {
      User.await("a trial", () -> !user.trialRows("run").isEmpty());
      running.signal("INT");
      running.finish().expect(130);
    }
    assertThat(user.emulate("--driver 418", "run --resume run").expect(2).err())
        .contains("driver.version");
    user.emulate("", "run --resume run").expect(0);
    assertThat(trials()).hasSize(6).allMatch(trial -> trial.telemetry().size() >= 2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          wrong-copy           | gpu.ipc -p bytes=1001 -p window=100ms
          wrong-uuid=0.5       | discovery.storm -p concurrency=30
          """)
  void aBundlesReproducerShowsTheFaultWithoutJava(String fault, String point) throws Exception {
    user.emulate("--fault " + fault, "run " + point + " --trials 1 --out run").expect(1);
    user.shell("\"$SHAKEDOWN\" bundle run && tar xzf run/bundle.tar.gz").expect(0);
    user.shell(User.emulated("", "shakedown-bundle/reproduce.sh 1")).expect(0);
    user.shell(User.emulated("--fault " + fault, "shakedown-bundle/reproduce.sh 1")).expect(1);
  }
}
