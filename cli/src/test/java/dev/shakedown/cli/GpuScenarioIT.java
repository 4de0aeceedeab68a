package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.GpuField;
import dev.shakedown.results.model.GpuSample;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the GPU scenarios on emulated GPUs, clean and with each fault that they must catch. */
class GpuScenarioIT extends AbstractIT {
  private static final String ONE_SHORT_TRIAL = " -p window=50ms --trials 1 --out run --json";

  @Test
  void everyScenarioPassesAndSaysThatItIsEmulated() throws Exception {
    assertEveryScenarioPasses(580);
  }

  @Tag("slow")
  @Test
  void everyScenarioPassesOnAnOldDriver() throws Exception {
    assertEveryScenarioPasses(418);
  }

  private void assertEveryScenarioPasses(int driver) throws Exception {
    JsonNode summary =
        user.withCharts()
            .emulate(
                "--gpus 2 --driver " + driver,
                """
                run nbody.cuda gpu.launch gpu.copy gpu.ipc discovery.storm churn.restart churn.storm \
                share.scaling -p gpu=1 -p sharing=time-slice -p bodies=301 -p bytes=1001 -p clients=2 \
                -p concurrency=3 -p stop=exit,sigkill \
                -p phase=init,context,module,allocation,compute,teardown,random\
                """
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
    User.Done done =
        user.shell(
            "cd run;  grep -Li emulated summary.* junit.xml metrics.prom report.html charts/*.svg");
    assertThat(done.out()).isEmpty();
    assertThat(user.home.resolve("run/charts/telemetry-sm_mhz.svg")).exists();
    assertThat(summary.get("emulated").asBoolean()).isTrue();
  }

  /** Each GPU has another fault, so that one run can test them all. */
  @Test
  void aWrongAnswerIsCaughtAndGivesNoMeasurement() throws Exception {
    String faults =
        "--gpus 5 --fault wrong-result@0 --fault wrong-block@1 --fault lost-launch@2 --fault"
            + " wrong-copy@3 --fault lost-copy@4";
    String oneClient = "sharing = 'time-slice', clients = 1";
    String suite =
        writeSuite(
            "nbody.cuda gpu = 0, bodies = 301, precision = ['fp32', 'fp64']",
            "share.scaling gpu = 0, " + oneClient,
            "nbody.cuda gpu = 1, bodies = 301, precision = 'fp32'",
            "share.scaling gpu = 2, bodies = 64, " + oneClient,
            "gpu.launch gpu = 2",
            "gpu.copy gpu = [3, 4], bytes = 1001",
            "gpu.ipc gpu = [3, 4], bytes = 1001");
    JsonNode results =
        user.emulate(faults, "run " + suite + ONE_SHORT_TRIAL).expect(1).json().get("results");

    Map<String, String> detailByPoint =
        Map.of(
            "nbody.cuda 0", "differ from the FP64 reference",
            "share.scaling 0", "differ from the FP64 reference",
            "nbody.cuda 1", "differs when other blocks compute it",
            "share.scaling 2", "is not where a step",
            "gpu.launch 2", "a launch was lost",
            "gpu.copy 3", "is corrupt",
            "gpu.ipc 3", "is corrupt",
            "gpu.copy 4", "message",
            "gpu.ipc 4", "message");
    assertThat(results)
        .map(GpuScenarioIT::scenarioAndGpu)
        .hasSameElementsAs(detailByPoint.keySet());
    for (JsonNode result : results) {
      assertFails(result, "wrong", detailByPoint.get(scenarioAndGpu(result)));
    }
  }

  private static String scenarioAndGpu(JsonNode result) {
    return result.get("scenario").asText() + " " + result.at("/params/gpu").asText();
  }

  @Test
  void anXidOrAnEccErrorFailsItsTrial() throws Exception {
    String faults = "--gpus 3 --fault xid@0 --fault xid:45@1 --fault ecc@2";
    JsonNode results =
        user.emulate(faults, "run gpu.launch" + ONE_SHORT_TRIAL).expect(1).json().get("results");
    assertFails(results.get(0), "failed", "Xid 31 on GPU 0");
    assertFails(results.get(1), "failed", "Xid 45 on GPU 1");
    assertFails(results.get(2), "failed", "an uncorrected ECC error");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          crash:cuLaunchKernel      | nbody.cuda -p bodies=301 -p precision=fp32 | crashed | died of SIGSEGV
          error:cuModuleLoadDataEx  | gpu.launch                                 | failed  | cuModuleLoadDataEx: CUDA_ERROR_UNKNOWN
          crash:cuCtxCreate_v2      | gpu.launch                                 | crashed | in setup (cuCtxCreate_v2) died of SIGSEGV
          hang:cuLaunchKernel       | gpu.launch --stall 2s                      | hung    | in measurement
          crash:nvmlEventSetWait_v2 | gpu.launch                                 | crashed | telemetry in nvmlEventSetWait_v2
          """)
  void aDriverCallThatGoesWrongFailsItsTrial(
      String fault, String point, String outcome, String detail) throws Exception {
    User.Done done = user.emulate("--fault " + fault, "run " + point + ONE_SHORT_TRIAL);
    assertFails(done.expect(1).result(), outcome, detail);
  }

  private static void assertFails(JsonNode result, String outcome, String detail) {
    assertThat(result.at("/outcomes/" + outcome).asInt()).as(result.toString()).isOne();
    assertThat(result.get("verdict").asText()).isEqualTo("fail");
    assertThat(result.at("/signatures/0/detail").asText()).contains(detail);
    assertThat(result.get("metrics")).isEmpty();
    assertThat(result.get("latencies")).isEmpty();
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
  void aGpuWhoseEccCountersCannotBeReadFailsTheRun() throws Exception {
    JsonNode summary =
        user.emulate(
                "--fault error:nvmlDeviceGetTotalEccErrors", "run gpu.launch" + ONE_SHORT_TRIAL)
            .expect(1)
            .json();
    assertThat(summary.at("/problems/0").asText()).contains("NVML_ERROR_UNKNOWN");
  }

  /** Either the first probe or one of the forty later ones has the other UUID, and not all do. */
  @Test
  void probesThatDisagreeAreWrong() throws Exception {
    JsonNode result =
        user.emulate(
                "--fault wrong-uuid=0.5", "run discovery.storm -p concurrency=40 --trials 1 --json")
            .expect(1)
            .result();
    assertThat(result.at("/signatures/0/text").asText()).isEqualTo("CUDA probes disagree");
  }

  /** A power cap is normal, so the second GPU is the control. */
  @Test
  void aResultKeepsItsWarningEvenIfTheCauseIsAllowed() throws Exception {
    String faults = "--gpus 2 --fault throttle@0 --fault slow-link@0 --fault power-cap@1";
    String run = "run gpu.launch -p window=1s --trials 1 --json --allow thermal-slowdown";
    assertThat(warningKinds(user.emulate(faults, run).expect(0).json()))
        .containsExactly("[throttled, slow-link]", "[]");
  }

  @Test
  void aResultSaysSoIfXidsCouldNotBeWatched() throws Exception {
    String run = "run gpu.launch --allow unwatched" + ONE_SHORT_TRIAL;
    JsonNode summary =
        user.emulate("--fault missing:nvmlDeviceRegisterEvents", run).expect(0).json();
    assertThat(warningKinds(summary)).containsExactly("[unwatched]");
  }

  @Test
  void anotherProcessCausesAWarningOnItsOwnMigDeviceOnly() throws Exception {
    user.writeScript(
        "job.sh",
        """
        mkfifo hold; %s/shakedown-client backend=cuda hold=module <hold >said &
        exec 9>hold; until grep -q idle said; do sleep 0.01; done
        "$SHAKEDOWN" run gpu.launch %s; exec 9>&-; wait\
        """
            .formatted(Checkout.PROGRAMS, ONE_SHORT_TRIAL));
    JsonNode summary = user.shell(User.emulated("--mig 2", "./job.sh")).json();
    assertThat(summary.get("results"))
        .map(result -> result.at("/params/gpu").asText())
        .containsExactly("0:0", "0:1");
    assertThat(warningKinds(summary)).containsExactly("[foreign-process]", "[]");
  }

  @Test
  void inExclusiveModeOnlyThePointsWithSeveralContextsAreSkipped() throws Exception {
    String run =
        "run gpu.ipc share.scaling churn.restart -p bytes=8 -p sharing=time-slice -p clients=1,2 -p"
            + " bodies=64";
    JsonNode summary = user.emulate("--exclusive", run + ONE_SHORT_TRIAL).expect(3).json();
    assertThat(pointOutcomes(summary))
        .map(line -> line.replaceFirst("^skipped: .*exclusive-process mode.*", "skipped"))
        .containsExactly("skipped", "ok", "skipped", "ok");
  }

  @Test
  void aGpuIsChosenByIndexOrUuidAndOnlyIfItIsVisible() throws Exception {
    JsonNode gpus = user.emulate("--gpus 3", "doctor --json").json().get("gpus");
    String last = gpus.at("/2/uuid").asText();
    user.with("CUDA_VISIBLE_DEVICES", last + "," + gpus.at("/0/uuid").asText());
    JsonNode results =
        user.emulate(
                "--gpus 3", "run gpu.launch -p gpu=1," + last.substring(0, 10) + ONE_SHORT_TRIAL)
            .expect(3)
            .json()
            .get("results");
    assertThat(results.at("/0/skipped").asText()).endsWith("(available: 0, 2)");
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

  @Test
  void aBundleReproducesAWrongCopyWithoutJava() throws Exception {
    assertBundleReproduces("wrong-copy", "gpu.ipc -p bytes=1001 -p window=100ms");
  }

  @Tag("slow")
  @Test
  void aBundleReproducesProbesThatDisagree() throws Exception {
    assertBundleReproduces("wrong-uuid=0.5", "discovery.storm -p concurrency=30");
  }

  private void assertBundleReproduces(String fault, String point) throws Exception {
    user.emulate("--fault " + fault, "run " + point + " --trials 1 --out run").expect(1);
    user.unpackBundle();
    user.shell(User.emulated("", "shakedown-bundle/reproduce.sh 1")).expect(0);
    user.shell(User.emulated("--fault " + fault, "shakedown-bundle/reproduce.sh 1")).expect(1);
  }
}
