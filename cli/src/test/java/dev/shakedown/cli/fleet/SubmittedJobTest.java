package dev.shakedown.cli.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.mpi.HostList;
import dev.shakedown.results.folder.FleetFolder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ends of a job that take a real cluster minutes to reach. */
class SubmittedJobTest {
  private static final FleetPlan ORDER =
      new FleetPlan(
          1,
          "1",
          "abcdefgh",
          "",
          List.of(),
          "/",
          List.of("n1"),
          1,
          new FleetPlan.Workload(List.of(), List.of("quick"), Map.of(), null, null),
          FleetPlan.Settings.USUAL);
  private static final FleetFolder FOLDER = new FleetFolder(Path.of("/nonexistent"));

  @ParameterizedTest
  @CsvSource({
    "RUNNING,    allocated,  9999, ''",
    "RUNNING,    draining,   9999, ''",
    "RUNNING,    allocated*, 4,    ''",
    "RUNNING,    allocated*, 6,    stopped responding",
    "PENDING,    idle~,      59,   ''",
    "PENDING,    allocated,  61,   did not start in 1 h",
    "PENDING,    draining,   0,    it is draining (dimm)",
    "PENDING,    down*,      0,    it is down (dimm)",
    "COMPLETING, completing, 4,    ''",
    "COMPLETING, completing, 6,    cannot end job 7",
    "TIMEOUT,    idle,       0,    reached its time limit",
    "NODE_FAIL,  down*,      0,    Slurm lost the node"
  })
  void isGivenUpOnlyWhenItWillNotFinish(String job, String node, int minutes, String fate) {
    SubmittedJob submitted =
        new SubmittedJob(
            new JobScript(ORDER, FOLDER, FleetTask.ofNodes(ORDER, FOLDER).get(0)), 7, 0);
    Slurm.Job seen = new Slurm.Job(7, job, 0, 0, "None");
    Map<String, Slurm.Node> nodes = Map.of("n1", new Slurm.Node(node, "dimm"));
    submitted.advance(seen, nodes, 0);

    Optional<SubmittedJob.JobFailure> end =
        submitted.advance(seen, nodes, TimeUnit.MINUTES.toNanos(minutes));

    assertThat(end.isEmpty()).isEqualTo(fate.isEmpty());
    assertThat(end.map(SubmittedJob.JobFailure::text).orElse("")).contains(fate);
  }

  @ParameterizedTest
  @CsvSource({"9,job 7 died of signal 9", "53,Slurm could not start job 7 on it"})
  void aKilledJobIsNotTakenForOneThatNeverStarted(int signal, String fate) {
    JobScript script = new JobScript(ORDER, FOLDER, FleetTask.ofNodes(ORDER, FOLDER).get(0));

    assertThat(
            SubmittedJob.ending(script, new Slurm.Job(7, "FAILED", 0, signal, "JobLaunchFailure"))
                .text())
        .isEqualTo(fate);
  }

  @Test
  void theLinksOfALargeFleetAreMeasuredInGroupsThatLeaveNoNodeOut() {
    List<String> nodes = HostList.expand("n[1-513]");

    List<FleetTask> groups = FleetTask.ofLinks(ORDER, FOLDER, nodes);

    assertThat(groups).map(group -> group.nodes().size()).containsExactly(171, 171, 171);
    assertThat(groups).flatMap(FleetTask::nodes).isEqualTo(nodes);
    assertThat(groups).map(FleetTask::run).doesNotHaveDuplicates();
  }
}
