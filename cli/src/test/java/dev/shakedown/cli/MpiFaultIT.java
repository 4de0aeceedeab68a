package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

/** Each fault, planted from outside in both libraries, must get its outcome and its outcome. */
class MpiFaultIT extends AbstractMpiIT {
  private static final String SOAK = "ranks = 2, window = '50ms'";

  @Test
  void theSoakNamesTheFirstBadMessage() throws Exception {
    String message = "^wrong: message \\d+ from rank 1 to rank 0, of \\d+ bytes, ";
    assertOnBoth(
        user.run(
                "run "
                    + planted(
                        "mpi.waitany", SOAK, "flip", "drop", "repeat", "overrun", "gap", "delay")
                    + " --seed 7"
                    + ONE_TRIAL)
            .expect(1)
            .json(),
        message + "is corrupt at offset 5: expected \\d+, found \\d+; after .* and \\d+ message",
        message + "is lost",
        "^wrong: .*repeated",
        "^wrong: message \\d+ from rank 0 to rank 1, of \\d+ bytes, overran its buffer",
        "^wrong: .* overran its buffer at offset \\d+: expected 165, found 120",
        "^ok$");
    assertThat(trials())
        .filteredOn(trial -> trial.fault() == null)
        .hasSize(2)
        .allSatisfy(
            trial -> {
              Histogram rounds = new Histogram(3);
              trial.latencies().get("round").addTo(rounds);
              assertThat(rounds.getMaxValue())
                  .as("the delay, in the tail")
                  .isGreaterThan(290_000_000);
            });
  }

  @Test
  void theSoakOutlastsALibraryThatLeaksItsDatatypes() throws Exception {
    String suite = planted("mpi.waitany", SOAK + ", bytes = 256", "leak-types");

    assertOnBoth(user.run("run " + suite + ONE_TRIAL).expect(0).json(), "^ok$");
  }

  @Test
  void aBenchmarkWithAFlippedBitGivesNoFigure() throws Exception {
    planted("mpi.pingpong", "bytes = 8", "flip");
    planted("mpi.nbody", "bodies = 100", "flip");
    planted("mpi.stream", "bytes = 8, pairs = 1", "flip-in-0");
    String suite =
        planted(
            "mpi.collective", "bytes = 64, operation = ['bcast', 'allreduce', 'alltoall']", "flip");

    JsonNode summary = user.run("run " + suite + ONE_TRIAL).expect(1).json();

    assertThat(pointOutcomes(summary))
        .hasSize(12)
        .allMatch(
            outcome ->
                outcome.matches("wrong: .*(is corrupt at offset [45]|fails its checksum).*"));
    assertThat(summary.get("results")).allMatch(result -> result.get("latencies").isEmpty());
  }

  @Test
  void aRankThatDiesIsNamedWhateverTheLauncherReturns() throws Exception {
    assertOnBoth(
        user.run(
                "run "
                    + planted("mpi.lifecycle", "ranks = 2", "segv", "heap", "quit")
                    + " --stall 6s"
                    + ONE_TRIAL)
            .expect(1)
            .json(),
        "^crashed: rank 1 died of SIGSEGV in traffic \\(MPI_Issend\\); after",
        "^crashed: rank 1 died of SIGABRT in traffic \\(MPI_Issend\\).*its heap is corrupt",
        "^failed: the launcher exited with status \\d+, and there is no end record from rank 0,"
            + " rank 1, in traffic");
  }

  @Test
  void aHangSaysWhoWaitsForWhomAndIsToldFromACrashAndLeavesNoSegment() throws Exception {
    assertOnBoth(
        user.run(
                "run "
                    + planted("mpi.lifecycle", "ranks = 2", "hang", "stop", "finalize", "handler")
                    + " --stall 4s"
                    + ONE_TRIAL)
            .expect(1)
            .json(),
        "^hung: ranks wait in traffic .*rank 0 waits in \\w+ for rank 1; rank 1 waits in MPI_Issend"
            + " for rank 0",
        "^hung: a rank fell silent in traffic: rank 1 ",
        "^hung: ranks wait in finalize \\(MPI_Finalize\\)",
        "^crashed: rank 1 died of SIGSEGV in traffic \\(MPI_Issend\\), then hung in its crash"
            + " handler");
    assertThat(
            user.shell("sed -n 's,^segment: ,/dev/shm/,p' run/evidence/*/processes.txt")
                .out()
                .lines()
                .map(Path::of))
        .isNotEmpty()
        .noneMatch(Files::exists);
  }

  @Test
  void eachHeapCheckerCatchesAnOverrunOfOneByteAndPassesACleanJob() throws Exception {
    assumeTrue(user.shell("command -v valgrind").status() == 0, "valgrind is not installed");
    planted("mpi.lifecycle", "ranks = 2, heap_check = 'glibc'", "overrun");
    plantedIn("openmpi", "mpi.lifecycle", "ranks = 2, heap_check = 'asan'", "overrun");
    String suite =
        plantedIn("mpich", "mpi.lifecycle", "ranks = 2, heap_check = 'valgrind'", "overrun");
    String byGlibc = "^crashed: rank 1 died of SIGABRT.*its heap is corrupt";
    assertThat(pointOutcomes(user.run("run " + suite + ONE_TRIAL).expect(1).json()))
        .zipSatisfy(
            List.of(
                byGlibc,
                byGlibc,
                "^crashed: .*heap-buffer-overflow",
                "^crashed: .*Invalid write of size"),
            (outcome, pattern) -> assertThat(outcome).containsPattern(pattern));
    user.run("run --heap-check mpi.lifecycle -p ranks=2 --trials 1" + BOTH_MPIS).expect(0);
  }

  @Test
  void aJobThatOutlivesItsRankOrHidesItsDeathFails() throws Exception {
    user.writeScript(
        "deaf", "[ $1 = --version ] && exec echo HYDRA; mpiexec.mpich \"$@\"; sleep 60");
    user.writeScript(
        "frail", "[ $1 = --version ] && exec echo HYDRA; mpiexec.mpich \"$@\"; kill -SEGV $$");
    user.writeScript("cheerful", "mpiexec.mpich \"$@\"; exit 0");

    assertThat(
            pointOutcomes(
                user.run(
                        "run mpi.kill -p mpi=mpich -p ranks=2 -p stop=sigkill -p"
                            + " launcher=./deaf,./cheerful,./frail --stall 4s"
                            + ONE_TRIAL)
                    .expect(1)
                    .json()))
        .satisfiesExactly(
            deaf ->
                assertThat(deaf).startsWith("hung: the job did not end once it had lost a rank"),
            cheerful ->
                assertThat(cheerful).startsWith("failed: the launcher exited with status 0"),
            frail -> assertThat(frail).startsWith("crashed: the launcher died of SIGSEGV"));
  }

  @Test
  void theSettingThatAloneFailsLeadsTheReportAndItsBundleReproducesIt() throws Exception {
    user.with("PLANT", "flip");
    String out =
        user.run(
                "run mpi.pingpong -p mpi=mpich -p bytes=64 -p window=50ms -p env=none,LD_PRELOAD="
                    + fixture("mpich", "libplant.so")
                    + " --trials 1 --out run")
            .expect(1)
            .out();

    assertThat(out.substring(out.indexOf("FAIL")).lines().skip(1).findFirst().orElseThrow())
        .contains("failed only with env=LD_PRELOAD=");
    user.shell(
            "\"$SHAKEDOWN\" bundle run && tar xzf run/bundle.tar.gz &&"
                + " shakedown-bundle/reproduce.sh 1")
        .expect(1);
    assertThat(user.shell("cat shakedown-bundle/REDACTED.txt").out())
        .doesNotContain("shakedown-rank.c");
    user.with("PLANT", "nothing").shell("shakedown-bundle/reproduce.sh 1").expect(0);
  }
}
