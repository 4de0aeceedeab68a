package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;

/** Tests real MPI jobs over TCP, in networks that have too few ports for them. */
class MpiPortsIT extends AbstractMpiIT {
  /** Gives the host an address, so that a job need not be told to use loopback. */
  private static final String ADD_ADDRESS =
      "ip link add eth0 up type bridge; ip address add 10.77.0.1/24 dev eth0\n";

  @Test
  void aHuntRunsOutThroughTimeWaitWhereAWideRangeStaysCleanAndItsBundleShowsIt() throws Exception {
    user.with("OMPI_ALLOW_RUN_AS_ROOT", "1")
        .with("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")
        .withCharts();
    String job =
        "mpiexec.openmpi --oversubscribe -n 4 --mca btl self,tcp %s job=x task=wireup ranks=4 guard=64"
            .formatted(Checkout.mpiFixture(OPEN_MPI, "rank"));
    String hunt = "hunt -p port_range=18,5000 --trials 10 --timeout 30s --out run --json -- ";
    JsonNode summary =
        user.shellInEmptyNetwork(ADD_ADDRESS + "\"$SHAKEDOWN\" " + hunt + job).expect(1).json();

    JsonNode narrow = summary.at("/results/0");
    assertThat(narrow.get("outcomes").fieldNames()).toIterable().contains("ok", "exhausted");
    JsonNode shortage =
        narrow.get("signatures").findParents("text").stream()
            .filter(each -> each.get("text").asText().endsWith("most of them held by TIME_WAIT"))
            .findFirst()
            .orElseThrow();
    assertThat(user.home.resolve("run/" + shortage.get("evidence").asText() + "/ports.txt"))
        .content()
        .containsPattern("\\d+ by TIME_WAIT");
    assertThat(summary.at("/results/1/outcomes")).hasToString("{\"ok\":10}");
    assertThat(user.home.resolve("run/charts/hunt-sockets.svg")).content().contains("TIME_WAIT");

    user.unpackBundle();
    User.Done reproduced = user.shellInEmptyNetwork(ADD_ADDRESS + "shakedown-bundle/reproduce.sh");
    assertThat(reproduced.expect(1).out()).contains("Reproduced.");
  }

  @Test
  void wireUpRunsOutPastTheSizeThatItExtrapolatesAndTellsACleanFailureFromAHang() throws Exception {
    user.writeScript(
        "complains",
        "[ $1 = --version ] && exec echo HYDRA; echo 'bind: Address already in use'; sleep 60");

    String suite =
        writeSuite(
            "mpi.wireup mpi = 'openmpi', ranks = [4, 10], jobs = 1",
            "mpi.wireup mpi = 'mpich', ranks = 3, jobs = 2",
            "mpi.wireup mpi = 'mpich', ranks = [6, 2], launcher = './complains'");
    Files.writeString(Path.of(suite), "stall = '2s'\n", StandardOpenOption.APPEND);
    JsonNode summary =
        user.shellInEmptyNetwork(
                "echo 40000 40039 >/proc/sys/net/ipv4/ip_local_port_range; \"$SHAKEDOWN\" run "
                    + suite
                    + " --port-range 40"
                    + ONE_TRIAL)
            .expect(1)
            .json();

    // The last point is a hang, since two ranks cannot have used 40 ports.
    assertThat(summary.findValues("outcomes"))
        .map(outcomes -> outcomes.fieldNames().next())
        .containsExactly("ok", "exhausted", "ok", "exhausted", "hung");
    JsonNode results = summary.get("results");
    assertThat(metric(results.get(0), "sockets_per_rank"))
        .as("three peers, a listener and the launcher")
        .isBetween(5.0, 7.0);
    assertThat(metric(results.get(0), "extrapolated_ranks")).isBetween(4.0, 9.0);
    assertThat(metric(results.get(1), "jobs_finished")).isZero();
    assertThat(metric(results.get(2), "jobs_finished")).isEqualTo(2);
    assertThat(metric(results.get(3), "hung_share")).isEqualTo(1);
    assertThat(summary.at("/onsets/0/first_exhausted").asInt()).isEqualTo(10);
    assertThat(summary.at("/caveats/mpi.wireup").asText()).contains("extrapolation");
  }
}
