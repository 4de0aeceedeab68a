package dev.shakedown.harness.mpi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.HostFixture;
import dev.shakedown.harness.Params;
import dev.shakedown.harness.PointHistory;
import dev.shakedown.harness.Scenario;
import dev.shakedown.harness.Spec;
import dev.shakedown.harness.TrialFixture;
import dev.shakedown.harness.host.Host;
import dev.shakedown.harness.monitor.TrialMonitors;
import dev.shakedown.harness.plan.ScenarioDefinition;
import dev.shakedown.harness.process.Cancellation;
import dev.shakedown.harness.process.Supervisor;
import dev.shakedown.harness.run.TrialExecutor;
import dev.shakedown.harness.run.TrialResult;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.ResourceUsage;
import dev.shakedown.results.model.TrialId;
import dev.shakedown.results.model.TrialRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests how a job in which no rank starts is judged, with a script in place of the launcher. */
class MpiMonitorTest {
  /** The launcher runs a job of one rank if it can remove the file "works", and otherwise fails. */
  private static final String LAUNCHER =
      """
      [ "$1" = --version ] && exec echo HYDRA
      rm "${0%/*}/works" 2>/dev/null || { echo 'ssh: connection reset'; exit 1; }
      printf '@shakedown %s\\n' 'value rank.0 exit 0' 'value end.0 1 1' done
      """;

  @TempDir Path folder;
  private final PointHistory history = new PointHistory();

  @ParameterizedTest
  @CsvSource({
    "OK,     ,                FAILED",
    "HUNG,   JOB_HUNG,        FAILED",
    "LEAKED, FINDING,         FAILED",
    "ERROR,  FINDING,         ERROR",
    "ERROR,  NO_RANK_STARTED, ERROR",
    "FAILED, XID,             ERROR"
  })
  void itIsAFailureOnlyIfARecordedTrialStartedARank(Outcome earlier, Cause cause, Outcome expected)
      throws IOException {
    Fault fault = cause == null ? null : Fault.of(earlier, cause);
    history.add(
        new TrialRecord(
            new TrialId(1, 0, 1, 1),
            Instant.EPOCH,
            1,
            1,
            fault,
            null,
            ResourceUsage.NONE,
            Map.of(),
            Map.of(),
            List.of(),
            List.of()));

    TrialResult result = runJobs(1);

    assertThat(result.fault().cause()).isEqualTo(Cause.NO_RANK_STARTED);
    assertThat(result.outcome()).isEqualTo(expected);
  }

  @Test
  void theSecondJobOfATrialIsJudgedByItsOwnRanksAndIsAFailure() throws IOException {
    Files.createFile(folder.resolve("works"));

    TrialResult result = runJobs(2);

    assertThat(result.outcome()).isEqualTo(Outcome.FAILED);
    assertThat(result.fault().signature()).isEqualTo("no rank started: \"ssh: connection reset\"");
    assertThat(result.evidence()).containsEntry("ranks.txt", "rank 0 never started\n");
  }

  private TrialResult runJobs(int count) throws IOException {
    Host host =
        new HostFixture(folder)
            .withMpicc("MPICH Version: 4.0")
            .withTool("mpiexec", LAUNCHER)
            .host();
    Params params = new Params(host, Map.of("mpi", "default", "transport", "default"));
    Scenario scenario =
        TrialFixture.scenario(
            Spec.named("test", "Tests."),
            trial -> {
              for (int job = 0; job < count; job++) {
                MpiJob.start(trial, 1, MpiJob.task("lifecycle")).launcher().awaitSuccess();
              }
            });
    try (Supervisor supervisor = host.openSupervisor();
        TrialMonitors monitors = new TrialMonitors()) {
      return new TrialExecutor(supervisor, new Cancellation(host.clock()))
          .execute(
              new ScenarioDefinition(scenario),
              params,
              history,
              1,
              TrialFixture.LONG_DEADLINES,
              monitors);
    }
  }
}
