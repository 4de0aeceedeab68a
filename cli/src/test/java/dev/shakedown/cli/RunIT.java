package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.shakedown.results.folder.RunFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests {@code run} on a healthy host. These are the clean controls of {@link PlantedFaultIT}. */
class RunIT extends AbstractIT {

  @Test
  void theQuickSuitePassesAndLeavesAWholeRunFolder() throws Exception {
    user.withCharts();
    user.with("CUDA_VISIBLE_DEVICES", ""); // A host with a GPU must run the same points.

    User.Done done = user.run("run --trials 1").expect(0);
    List<String> lines = done.out().lines().toList();
    String reportPath = lines.get(lines.size() - 1).replace("Report: ", "");
    Path run = user.home.resolve(reportPath).getParent();

    assertThat(done.out())
        .contains(
            "PASS",
            "not checked: nbody.cuda, ",
            ": no NVIDIA GPU",
            "Exhaustion begins at concurrency",
            "a model of");
    assertThat(done.err()).contains("% ", " ok").doesNotContain("\r", "\033", "shakedown: ");
    assertThat(run.toFile().list())
        .contains(
            "run.json",
            "trials.csv",
            "metrics.csv",
            "latency.hlog",
            "summary.csv",
            "summary.md",
            "junit.xml",
            "metrics.prom");
    assertThat(run.resolve("charts").toFile().list())
        .contains(
            "nbody.cpu-interactions_per_second-by-threads.png",
            "msg.pingpong-one_way-percentiles.png",
            "churn.restart-hang_rate.png",
            "ports.scan-wait-by-concurrency.png");
    assertThat(RunFolder.open(run).header().host())
        .containsKeys(
            "cpu.usable",
            "memory.total_bytes",
            "kernel.release",
            "limits.open_files",
            "jvm.version");
    for (JsonNode result :
        new ObjectMapper().readTree(run.resolve("summary.json").toFile()).get("results")) {
      if (result.get("scenario").asText().matches("nbody.cuda|gpu.*|discovery.*")
          || result.get("params").has("gpu")) {
        assertThat(result.get("skipped").asText()).startsWith("no NVIDIA GPU is available");
      } else {
        assertThat(result.get("latencies")).as(result.toString()).isNotEmpty();
      }
    }
    assertThat(done.out()).contains("of peak");
    assertThat(Files.readAllLines(run.resolve("trials.csv")).get(1)).contains("calibrate");
    user.assertNothingIsLeft();
    String page = Files.readString(run.resolve("report.html"));
    Files.delete(run.resolve("report.html"));
    user.run("report " + run).expect(0);
    assertThat(run.resolve("report.html")).hasContent(page);
  }

  @Test
  void sigintStillReachesClientsUnderNohupInTheBackground() throws Exception {
    User.Done done =
        user.shell(
                "nohup \"$SHAKEDOWN\" run churn.restart -p sharing=cpu -p stop=sigint,sigkill"
                    + " --trials 50 --json & wait $!")
            .expect(0);
    assertThat(done.json().get("results"))
        .hasSize(2)
        .allSatisfy(
            result -> {
              assertThat(result.get("outcomes")).hasToString("{\"ok\":50}");
              assertThat(result.at("/hang_rate/high").asDouble()).isCloseTo(0.07112, within(1e-5));
              assertThat(result.at("/latencies/restart/count").asInt()).isEqualTo(50);
            });
  }

  @Test
  void everyWayToStopAClientWorksInEveryPhase() throws Exception {
    String stops = " -p stop=exit,sigint,sigterm,sigkill";
    JsonNode summary =
        user.run(
                "run churn.restart -p phase=init,compute,teardown,random --trials 2 --json" + stops)
            .expect(0)
            .json();
    assertThat(summary.get("trials").asInt()).isEqualTo(32);
    JsonNode results =
        user.run(
                "run churn.storm client.lifecycle -p window=100ms -p shots=5 --trials 1 --json"
                    + stops)
            .expect(0)
            .json()
            .get("results");
    assertThat(results)
        .hasSize(8)
        .allMatch(result -> result.at("/latencies/restart/count").asInt() > 0);
    assertThat(results.findValues("exit"))
        .hasSize(4)
        .allMatch(latency -> latency.get("count").asInt() == 5);
  }

  @Test
  void theRateOfInteractionsAgreesWithTheStepTimes() throws Exception {
    JsonNode results =
        user.run(
                "run nbody.cpu -p bodies=9001 -p threads=1 -p isa=portable -p window=200ms --trials"
                    + " 1 --json")
            .expect(0)
            .json()
            .get("results");
    assertThat(results)
        .hasSize(2)
        .allSatisfy(
            result -> {
              double interactions = result.at("/metrics/interactions_per_second/value").asDouble();
              int flops = result.at("/params/precision").asText().equals("fp32") ? 20 : 30;
              double stepSeconds = result.at("/latencies/step/mean_ns").asDouble() / 1e9;
              assertThat(interactions * stepSeconds / (9001.0 * 9001)).isBetween(0.1, 1.002);
              assertThat(result.at("/metrics/gflops/value").asDouble())
                  .isCloseTo(interactions * flops / 1e9, withinPercentage(1e-6));
            });
  }

  @Test
  void aLargeOddSizeAndSeveralPairsPassOnEveryTransport() throws Exception {
    assertEveryTransportPasses(1_000_003);
  }

  @Tag("slow")
  @Test
  void aSmallOddSizePassesOnEveryTransport() throws Exception {
    assertEveryTransportPasses(13);
  }

  private void assertEveryTransportPasses(int bytes) throws Exception {
    String run = "run msg.pingpong msg.stream -p pairs=3 -p window=50ms -p bytes=" + bytes;
    JsonNode results = user.run(run + ONE_TRIAL).expect(0).json().get("results");
    assertThat(results)
        .hasSize(6)
        .allMatch(result -> result.get("latencies").findValue("count").asLong() >= 3);
  }

  @Test
  void aPlannedWaitIsNoHang() throws Exception {
    user.run("run ports.scan -p concurrency=2 -p hold=3s --stall 2s --trials 1").expect(0);
  }

  @Test
  void aPacedRateIsNeverOverstated() throws Exception {
    JsonNode result =
        user.run("run msg.stream -p transport=unix -p bytes=8 -p rate=3 --trials 1 --json")
            .expect(0)
            .result();
    assertThat(result.at("/metrics/messages_per_second/value").asDouble()).isBetween(0.5, 3.9);
  }

  @Test
  void aResultThatCannotBePrintedIsNoPass() throws Exception {
    assertThat(user.run("run churn.restart --trials 1 --json >/dev/full").expect(4).err())
        .contains("standard output");
  }

  @Test
  void portsRunOutOnlyPastTheRange() throws Exception {
    JsonNode summary =
        user.run(
                "run ports.scan -p ports=4 -p concurrency=4,10 -p hold=3s -p patience=50ms --trials"
                    + " 1 --json")
            .expect(0)
            .json();
    assertThat(summary.findValues("outcomes"))
        .map(JsonNode::toString)
        .containsExactly("{\"ok\":1}", "{\"exhausted\":1}");
    assertThat(summary.at("/results/1/metrics/exhausted_share/value").asDouble()).isEqualTo(0.6);
    assertThat(summary.at("/results/1/latencies/wait/max_ns").asDouble()).isGreaterThan(50e6);
    assertThat(summary.at("/onsets/0/first_exhausted").asInt()).isEqualTo(10);
  }

  /** {@code VerdictTest} has the limits that are inconclusive. */
  @ParameterizedTest
  @CsvSource({"1h,0", "1us,1"})
  void aSuitesLimitDecidesTheExitStatus(String max, int status) throws Exception {
    user.write(
        "my.toml",
        """
        [[scenario]]
        name = 'churn.restart'
        trials = 3
        [[limit]]
        scenario = 'churn.restart'
        metric = 'restart.max'
        max = '%s'
        """
            .formatted(max));
    assertThat(user.run("run my.toml").expect(status).out()).contains("restart.max");
  }

  @Test
  void aNamedPointThatCannotRunIsInconclusive() throws Exception {
    JsonNode result =
        user.shell("ulimit -n 256; \"$SHAKEDOWN\" run ports.scan -p concurrency=500 --json")
            .expect(3)
            .result();
    assertThat(result.get("skipped").asText()).contains("ulimit -Hn is 256");
  }

  @Test
  void theStockJmhRunnerWorksWithItsProfilers() throws Exception {
    JsonNode results =
        user.jmh(
                "'PingPong|Peak|Lifecycle.*exit' -p transport=shm -p bytes=8 -p precision=fp32 -p"
                    + " stop=SIGINT -f 1 -wi 0 -i 1 -r 100ms -prof gc --json")
            .expect(0)
            .json();
    assertThat(results)
        .hasSize(3)
        .allMatch(
            result ->
                result.at("/primaryMetric/score").asDouble() > 0
                    && result.get("secondaryMetrics").has("gc.count"));
  }
}
