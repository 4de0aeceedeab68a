package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.model.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the MPS scenarios on emulated GPUs, clean and with each fault that they must catch. */
class MpsScenarioIT extends AbstractIT {

  @Test
  void everyScenarioPasses() throws Exception {
    assertEveryScenarioPasses(580, "exit,sigkill,terminate-client");
  }

  @Tag("slow")
  @Test
  void everyScenarioPassesOnAnOldDriver() throws Exception {
    assertEveryScenarioPasses(418, "exit");
  }

  private void assertEveryScenarioPasses(int driver, String stops) throws Exception {
    JsonNode results =
        user.emulate(
                "--driver " + driver,
                """
                run churn.restart churn.storm share.scaling share.neighbour client.lifecycle mps.server \
                --disruptive -p sharing=mps -p bodies=64 -p clients=2 -p shots=1 -p window=50ms \
                -p thread_percent=50 -p phase=context,compute,teardown -p action=cold-start,kill -p stop=\
                """
                    + stops
                    + ONE_TRIAL)
            .expect(0)
            .json()
            .get("results");

    assertThat(results)
        .hasSize(5 + 6 * stops.split(",").length)
        .allMatch(
            result -> result.at("/outcomes/ok").asInt() == 1 && result.get("flags").isEmpty());
  }

  @Test
  void theHangsAreExactlyThePlantedWedgesAndTheSafeStopHasNone() throws Exception {
    JsonNode results =
        user.emulate(
                "--fault wedge-on-kill=0.5 --log planted",
                "run churn.restart -p sharing=mps -p stop=sigint,terminate-client -p bodies=2048"
                    + " --trials 6 --stall 2s --disruptive --out run --json")
            .json()
            .get("results");

    List<Long> planted =
        Files.readAllLines(user.home.resolve("planted")).stream()
            .map(line -> Long.valueOf(line.replaceAll(".*seed=(\\d+).*", "$1")))
            .toList();
    assertThat(trials().stream().filter(trial -> trial.fault() != null))
        .allMatch(trial -> trial.fault().outcome() == Outcome.HUNG)
        .map(trial -> trial.id().seed())
        .isEqualTo(planted);
    assertThat(results.at("/1/outcomes")).hasToString("{\"ok\":6}");
    assertThat(results.at("/0/verdict").asText()).isEqualTo(planted.isEmpty() ? "pass" : "fail");
  }

  @Test
  void aWedgeIsExplainedRecoveredFromAndReproducedFromItsBundle() throws Exception {
    String wedging = "--fault wedge-on-kill";
    JsonNode result =
        user.emulate(
                wedging,
                "run churn.restart -p sharing=mps -p bodies=2048 -p bystanders=1 --stall 2s"
                    + " --disruptive"
                    + ONE_TRIAL)
            .expect(1)
            .result();

    assertThat(result.get("outcomes")).hasToString("{\"hung\":1}");
    assertThat(result.at("/signatures/0/text").asText()).contains("(cu", "bystanders hung");
    assertThat(result.at("/recovery/count").asInt()).isEqualTo(1);
    Path evidence = user.home.resolve("run").resolve(result.at("/signatures/0/evidence").asText());
    assertThat(evidence.resolve("mps.txt")).content().contains("get_client_list", "ACTIVE");
    assertThat(evidence.resolve("timeline.txt"))
        .content()
        .containsSubsequence("victim", "compute", "SIGINT", "[gone]", "recovery probe")
        .doesNotContainPattern("!.*harmless");

    user.unpackBundle();
    user.shell(User.emulated("", "shakedown-bundle/reproduce.sh 1")).expect(0);
    user.shell(User.emulated(wedging, "shakedown-bundle/reproduce.sh 1")).expect(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"stuck-on-kill", "refuse-on-kill"})
  void aWedgeThatOutlastsRestartsStopsTheRunAndCallsForAnAdministrator(String fault)
      throws Exception {
    User.Done done =
        user.emulate(
            "--fault " + fault,
            "run churn.restart -p sharing=mps -p bodies=2048 --trials 3 --stall 1s --disruptive"
                + " --out run");

    assertThat(done.expect(1).err()).contains("MPS did not recover", "--gpu-reset");
    assertThat(trials()).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"418, exit", "580, sigkill"})
  void theLimitIsMeasuredAndACleanRefusalPasses(String driver, String stop) throws Exception {
    JsonNode result =
        user.emulate("--driver " + driver, "run mps.limit --disruptive -p stop=" + stop + ONE_TRIAL)
            .expect(0)
            .result();

    assertThat(result.get("outcomes")).hasToString("{\"exhausted\":1}");
    assertThat(result.at("/metrics/client_limit/value").asInt()).isEqualTo(48);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          silent-fallback              | share.scaling -p sharing=mps -p clients=1                  | 4 | error  | MPS
          silent-fallback --driver 418 | mps.limit                                                  | 4 | error  | MPS
          slot-leak=0.5                | mps.limit                                                  | 1 | leaked | MPS slots did not come back
          memory-leak                  | mps.limit -p clients=12                                    | 1 | leaked | GPU memory did not come back
          hang-when-full               | mps.limit --stall 2s                                       | 1 | hung   | cuCtxCreate
          hang-without-server          | mps.server -p action=kill --disruptive --stall 2s          | 1 | hung   | client in compute
          terminate-fails              | churn.restart -p sharing=mps -p stop=terminate-client -p bodies=64 | 1 | failed | MPS did not terminate a client
          ignored-cap                  | share.neighbour -p sharing=mps -p neighbour=hog -p thread_percent=50 -p bodies=64 | 1 | failed | had no effect
          crash-on-kill                | churn.restart -p sharing=mps -p bodies=2048 --disruptive   | 1 | crashed | the MPS server died
          no-daemon                    | mps.server                                                 | 1 | failed | did not start
          """)
  void aPlantedFaultIsCaughtAndGivesNoMeasurement(
      String fault, String point, int status, String outcome, String signature) throws Exception {
    JsonNode result =
        user.emulate("--fault " + fault, "run " + point + ONE_TRIAL).expect(status).result();

    assertThat(result.get("outcomes")).hasToString("{\"" + outcome + "\":1}");
    assertThat(result.at("/signatures/0/text").asText()).contains(signature);
    assertThat(result.get("metrics")).isEmpty();
  }

  @Test
  void whatNeedsACommandThatTheDriverLacksIsSkippedWithTheReason() throws Exception {
    JsonNode summary =
        user.emulate(
                "--driver 418",
                "run churn.restart share.scaling -p sharing=mps -p stop=terminate-client -p"
                    + " clients=1 -p memory_limit=1GiB"
                    + ONE_TRIAL)
            .expect(3)
            .json();
    assertThat(summary.get("results"))
        .map(result -> result.get("skipped").asText())
        .containsExactly(
            "this driver's MPS has no terminate_client command",
            "this driver's MPS has no get_default_device_pinned_mem_limit command");
  }

  @Test
  void aPointThatMpsCannotProvideIsSkippedAndIsNoFailure() throws Exception {
    String suite =
        writeSuite(
            "share.scaling sharing = 'mps', clients = 49",
            "share.scaling sharing = 'mps', clients = 1, memory_limit = '1MiB'");
    user.with("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", 100);
    assertThat(user.emulate("", "run " + suite).expect(3).out())
        .contains("at most 48 clients", "a client needs a memory_limit");
  }

  @Test
  void aPointIsSkippedIfAnInheritedThreadLimitWouldChangeIt() throws Exception {
    user.with("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", 10);
    User.Done done = user.emulate("", "run share.scaling -p sharing=mps -p clients=1");
    assertThat(done.expect(3).out()).contains("PERCENTAGE is set");
  }
}
