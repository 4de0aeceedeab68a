package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Plants faults in the real CPU, message and port programs. {@link RunIT} has the clean controls.
 */
class PlantedFaultIT extends AbstractIT {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          dropped-source      | java             | nbody.cpu -p threads=2 -p precision=fp32 -p bodies=4099 | wrong   | differ from the FP64 reference
          late-dropped-source | java             | nbody.cpu -p threads=1 -p precision=fp64 -p bodies=257 -p method=symmetric | wrong   | differ from the FP64 reference
          not-a-number        | java             | nbody.cpu -p threads=1 -p precision=fp32                | wrong   | differ from the FP64 reference
          crash               | java             | nbody.cpu -p threads=1 -p precision=fp32                | crashed | died of SIGSEGV
          late-hang           | java             | nbody.cpu -p threads=1 -p precision=fp32 --stall 5s     | hung    | benchmark in
          late-dropped-source | shakedown-client | share.scaling -p clients=2                              | wrong   | client: accelerations differ
          crash               | shakedown-client | client.lifecycle -p stop=exit                           | crashed | client in compute died of SIGSEGV
          deaf                | shakedown-client | churn.restart --timeout 3s                              | slow    | victim in compute
          corrupt             | shakedown-peer   | msg.pingpong -p transport=shm -p bytes=13               | wrong   | message N is corrupt
          repeat              | shakedown-peer   | msg.pingpong -p transport=unix -p bytes=8               | wrong   | lost, repeated or reordered
          corrupt             | java             | msg.stream -p transport=tcp -p bytes=64k                | wrong   | peer: message N is corrupt
          lose                | java             | msg.stream -p transport=shm -p bytes=8                  | wrong   | lost, repeated or reordered
          no-port             | java             | msg.stream -p transport=tcp -p bytes=8                  | exhausted | Address already in use
          shared-port         | shakedown-scan   | ports.scan -p concurrency=2 -p hold=2s                  | wrong   | two processes held port
          """)
  void aFaultFailsTheRunWithItsOutcome(
      String fault, String program, String arguments, String outcome, String signature)
      throws Exception {
    JsonNode result =
        user.withFault(fault, program)
            .run("run " + arguments + " --trials 1 --out run --json")
            .expect(1)
            .result();
    assertThat(result.get("outcomes").fieldNames()).toIterable().containsExactly(outcome);
    assertThat(result.at("/signatures/0/text").asText()).contains(signature);
    assertThat(result.get("metrics")).isEmpty();
    Path evidence = user.home.resolve("run").resolve(result.at("/signatures/0/evidence").asText());
    assertThat(evidence.resolve("trial.txt")).content().contains("outcome: " + outcome);
  }

  @Test
  void aProbeThatHangsAfterTheVictimIsCounted() throws Exception {
    user.withFault("hang", "shakedown-client")
        .with("PLANT_COUNTER", user.home.resolve("clients"))
        .with("PLANT_AFTER", "11");
    JsonNode result = user.run("run churn.restart --trials 4 --stall 2s --json").expect(1).result();
    assertThat(result.get("outcomes")).hasToString("{\"ok\":3,\"hung\":1}");
    assertThat(result.at("/hang_rate/value").asDouble()).isEqualTo(0.25);
    assertThat(result.at("/signatures/0/text").asText()).isEqualTo("probe in compute");
    assertThat(result.at("/latencies/restart/count").asInt()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "late-hang,timed=1,0,hung,bystander in compute",
    "late-dropped-source,timed=1,0,wrong,bystander: accelerations",
    "hang,backend=cpu,5,hung,client in compute"
  })
  void aStormWatchesBystandersAndReplacements(
      String fault, String argument, String spared, String outcome, String signature)
      throws Exception {
    user.withFault(fault, "shakedown-client")
        .with("PLANT_WITH", argument)
        .with("PLANT_AFTER", spared);
    JsonNode found =
        user.run("run churn.storm --trials 1 --stall 2s --json")
            .expect(1)
            .result()
            .at("/signatures/0");
    assertThat(found.get("outcome").asText()).isEqualTo(outcome);
    assertThat(found.get("text").asText()).startsWith(signature);
  }

  @Test
  void aBystanderThatPausesForLessThanTheStallIsCaughtBesideAHealthyOne() throws Exception {
    user.withFault("pause", "shakedown-client")
        .with("PLANT_WITH", "timed=1")
        .with("PLANT_AFTER", "1");
    JsonNode result =
        user.run("run churn.storm -p bystanders=2 --trials 1 --json").expect(1).result();
    assertThat(result.at("/signatures/0/text").asText())
        .isEqualTo("bystander paused during the storm");
  }

  @Test
  void aPeerThatCrashesFailsTheRunAndItsOutputIsEvidence() throws Exception {
    aFaultFailsTheRunWithItsOutcome(
        "crash",
        "shakedown-peer",
        "msg.pingpong -p transport=shm -p bytes=8",
        "crashed",
        "peer in exchange died of SIGSEGV");
    assertThat(user.home.resolve("run/evidence/1/1-benchmark.txt"))
        .content()
        .contains("shakedown-peer transport=shm", "end: died of SIGSEGV");
  }

  /** The fault {@code late-hang} proves the same hang detector in the default run. */
  @Tag("slow")
  @Test
  void aLostReplyIsAHang() throws Exception {
    aFaultFailsTheRunWithItsOutcome(
        "lose",
        "shakedown-peer",
        "msg.pingpong -p transport=tcp -p bytes=8 --stall 5s",
        "hung",
        "benchmark in");
  }

  @Test
  void aStarvedClientLowersFairness() throws Exception {
    JsonNode result =
        user.withFault("dawdle", "shakedown-client")
            .with("PLANT_AFTER", "1")
            .run("run share.scaling -p clients=2 -p bodies=256 --trials 1 --json")
            .expect(0)
            .result();
    assertThat(result.at("/metrics/fairness/value").asDouble()).isBetween(0.5, 0.9);
  }

  /** The peer sleeps for 50 ms in every 200: that delays one message, or a quarter of them. */
  @Test
  void aStallShowsInTheTailOnlyWhenMessagesArePaced() throws Exception {
    JsonNode results =
        user.withFault("stall", "shakedown-peer")
            .run(
                "run msg.pingpong -p transport=unix -p bytes=8 -p rate=0,2000 -p window=1s --trials"
                    + " 1 --json")
            .expect(0)
            .json()
            .get("results");
    JsonNode unpaced = results.at("/0/latencies/one_way");
    JsonNode paced = results.at("/1/latencies/one_way");
    assertThat(paced.get("p90_ns").asDouble())
        .isGreaterThan(20e6)
        .isGreaterThan(unpaced.get("p90_ns").asDouble());
    assertThat(unpaced.get("max_ns").asDouble()).isGreaterThan(25e6);
  }

  /** {@code CalibrationTest} has the control, since no test's host is sure to be quiet. */
  @Test
  void aHogOnTheSameCpuIsReportedAsNoiseAndDecidesNoComparison() throws Exception {
    User.Done done =
        user.shell(
                """
                taskset -pc $(sed -n 's/^Cpus_allowed_list:.*[^0-9]//p' /proc/self/status) $$
                timeout 200 sh -c 'while :; do :; done' &
                "$SHAKEDOWN" run calibrate -p window=200ms --trials 1 --out run
                status=$?
                kill $!; wait; exit $status
                """)
            .expect(0);
    assertThat(done.out()).contains("too noisy to trust high percentiles");
    assertThat(user.run("compare run run --json").json().findValuesAsText("gating"))
        .contains("false")
        .doesNotContain("true");
  }

  @Test
  void aRangeThatOthersHoldIsAnErrorAndNotTheExpectedExhaustion() throws Exception {
    User.Done done =
        user.withFault("no-port", "shakedown-scan")
            .run("run ports.scan -p concurrency=2 -p patience=10ms --trials 1 --json")
            .expect(4);
    assertThat(done.json().get("verdict").asText()).isEqualTo("inconclusive");
  }

  @Test
  void aWrongAnswerFailsTheStockJmhRunnerToo() throws Exception {
    User.Done done =
        user.withFault("dropped-source", "java").jmh("Nbody -f 1 -wi 0 -i 1 -r 10ms").expect(1);
    assertThat(done.out()).contains("differ from the FP64 reference");
  }
}
