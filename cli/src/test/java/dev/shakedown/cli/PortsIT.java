package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the port scenarios, each in a network whose ports no other process uses. */
class PortsIT extends AbstractIT {
  private static final String NETWORK_STATE =
      "cat /proc/net/tcp /proc/net/tcp6 /proc/sys/net/ipv4/ip_local_port_range"
          + " /proc/sys/net/ipv4/tcp_tw_reuse";

  @Test
  void theRangeRunsOutWherePredictedAndTheHostIsUntouched() throws Exception {
    assertRangeRunsOut("unshare --map-user=1000 --map-group=1000");
  }

  @Tag("slow")
  @Test
  void theRangeRunsOutWherePredictedForRoot() throws Exception {
    assertRangeRunsOut("");
  }

  private void assertRangeRunsOut(String switchUser) throws Exception {
    String suite =
        writeSuite(
            "ports.ephemeral call = 'bind', patience = '50ms'",
            "ports.ephemeral reuse = 'off', patience = '50ms'",
            "ports.ephemeral reuse = 'on'",
            "ports.ephemeral reuse = 'on', rate = 20, window = '1200ms'");
    JsonNode results =
        user.shellInEmptyNetwork(
                "%s >before; %s \"$SHAKEDOWN\" run %s --port-range 100 %s && %s | cmp - before"
                    .formatted(NETWORK_STATE, switchUser, suite, ONE_TRIAL, NETWORK_STATE))
            .expect(0)
            .json()
            .get("results");

    assertThat(results.findValues("outcomes"))
        .map(outcomes -> outcomes.fieldNames().next())
        .containsExactly("exhausted", "exhausted", "exhausted", "ok");
    for (JsonNode held : List.of(results.get(0), results.get(1))) {
      assertThat(metric(held, "connections_to_exhaustion"))
          .isEqualTo(99)
          .isEqualTo(metric(held, "predicted_connections_to_exhaustion"));
      assertThat(metric(held, "predicted_sustained_per_second")).isEqualTo(99 / 60.0);
      assertThat(held.get("metrics").has("recovery_ns")).isFalse();
      assertThat(held.at("/ports/holder").asText()).isEqualTo("TIME_WAIT");
      assertThat(held.get("latencies").findValues("count").stream().mapToInt(JsonNode::asInt))
          .containsExactly(25, 25, 25, 24);
    }
    assertThat(trials())
        .filteredOn(trial -> trial.point() < 2)
        .map(trial -> trial.fault().signature())
        .containsExactlyInAnyOrder(
            "bind gave EADDRINUSE after N connections",
            "connect gave EADDRNOTAVAIL after N connections");
    assertThat(metric(results.get(2), "recovery_ns")).isPositive();
    assertThat(metric(results.get(2), "sustained_per_second"))
        .isBetween(1.0, 10 * metric(results.get(2), "predicted_sustained_per_second"));
    assertThat(results.get(3).get("metrics").fieldNames())
        .toIterable()
        .containsExactly("sustained_per_second", "predicted_sustained_per_second");
  }

  @Test
  void aKernelThatRefusesEarlyOrNeverGivesPortsBackFails() throws Exception {
    String suite =
        writeSuite(
            "ports.ephemeral port_range = 500, patience = '50ms'",
            "ports.ephemeral port_range = 100, reuse = 'on', patience = '16100ms'");
    JsonNode summary =
        user.withFault("few-ports", "shakedown-churn")
            .shellInEmptyNetwork("\"$SHAKEDOWN\" run " + suite + ONE_TRIAL)
            .expect(1)
            .json();
    assertThat(pointOutcomes(summary))
        .containsExactly(
            "failed: connect gave EADDRNOTAVAIL after 60 connections, though the range has 499"
                + " ports for them",
            "failed: connect gave EADDRNOTAVAIL after 60 connections, and no port came back");
    User.Done done =
        user.withFault("garble", "shakedown-churn")
            .shellInEmptyNetwork(
                Checkout.PROGRAMS + "/shakedown-churn rate=5000 window=9000000000 </dev/null")
            .expect(1);
    assertThat(done.out()).contains("fault wrong");
  }

  @Test
  void withoutNamespacesItIsSkippedUnlessItMayHaveTheHostsPorts() throws Exception {
    String host =
        "echo 0 >/proc/sys/user/max_net_namespaces; echo 40000 40049"
            + " >/proc/sys/net/ipv4/ip_local_port_range; \"$SHAKEDOWN\" ";
    String run = "run ports.ephemeral -p call=bind -p patience=50ms --trials 1 --json";
    assertThat(user.shellInEmptyNetwork(host + run).expect(3).result().get("skipped").asText())
        .contains("allows no private network", "max_net_namespaces", "--disruptive");
    assertThat(user.shellInEmptyNetwork(host + "hunt --port-range 200 -- true").expect(3).out())
        .contains("allows no private network");

    JsonNode allowed = user.shellInEmptyNetwork(host + run + " --disruptive").expect(0).result();
    assertThat(allowed.at("/params/port_range").asText()).isEqualTo("host");
    assertThat(metric(allowed, "connections_to_exhaustion")).isEqualTo(49);
  }

  @Test
  void foreignAndIdleProcessesHoldPortsButKilledOnesDoNot() throws Exception {
    String scan = "ports.scan ports = 4, concurrency = 4, retry = '20ms', ";
    String crowded = scan + "hold = '1s', patience = '20ms', ";
    String suite =
        writeSuite(
            crowded + "strangers = 4",
            crowded + "idle = 4",
            scan + "killed = 4, hold = '20ms', patience = '1m'",
            crowded + "strangers = 4, strategy = ['port0', 'unix']",
            crowded + "strategy = 'port0', idle = 2, port_range = 2");
    JsonNode summary =
        user.shellInEmptyNetwork("\"$SHAKEDOWN\" run " + suite + ONE_TRIAL).expect(0).json();
    assertThat(summary.get("results"))
        .map(result -> metric(result, "exhausted_share"))
        .containsExactly(1.0, 1.0, 0.0, 0.0, 0.0, 1.0);
  }

  @Test
  void aHuntsKneeNamesOnlyLevelsThatRan() throws Exception {
    JsonNode summary =
        user.run("hunt --concurrency 1,2,64 --trials 2 --json -- true").expect(0).json();
    assertThat(summary.at("/knees/0/text").asText())
        .isEqualTo(
            "Every trial was ok up to concurrency 2 (2 trials at that level); concurrency 64 had"
                + " too few trials to run so many at once.");
  }
}
