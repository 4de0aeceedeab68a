package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.model.TrialRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Plants faults in MPI jobs, and checks the outcome and the explanation of each. */
class MpiFaultIT extends AbstractMpiIT {
  private static final String SOAK = "ranks = 2, window = '50ms'";

  @Test
  void theSoakNamesTheFirstBadMessage() throws Exception {
    assertSoakNamesBadMessages(MPICH);
  }

  @Tag("slow")
  @Test
  void theSoakNamesTheFirstBadMessageOnOpenMpi() throws Exception {
    assertSoakNamesBadMessages(OPEN_MPI);
  }

  private void assertSoakNamesBadMessages(String mpi) throws Exception {
    String entry =
        planted(mpi, "mpi.waitany", SOAK, "flip", "drop", "repeat", "overrun", "gap", "delay");
    String message = "^wrong: message \\d+ from rank 1 to rank 0, of \\d+ bytes, ";
    assertOutcomes(
        runSuite("--seed 7", entry).expect(1).json(),
        message + "is corrupt at offset 5: expected \\d+, found \\d+; after .* and \\d+ message",
        message + "is lost",
        "^wrong: .*repeated",
        "^wrong: message \\d+ from rank 0 to rank 1, of \\d+ bytes, overran its buffer",
        "^wrong: .* overran its buffer at offset \\d+: expected 165, found 120",
        "^ok$");

    List<TrialRecord> passed = trials().stream().filter(trial -> trial.fault() == null).toList();
    assertThat(passed).hasSize(1);
    Histogram rounds = new Histogram(3);
    passed.get(0).latencies().get("round").addTo(rounds);
    assertThat(rounds.getMaxValue()).as("the delay, in the tail").isGreaterThan(290_000_000);
  }

  @Test
  void theSoakOutlastsALibraryThatLeaksItsDatatypes() throws Exception {
    String params = SOAK + ", bytes = 256";
    User.Done done =
        runSuite(
            "",
            planted(OPEN_MPI, "mpi.waitany", params, "leak-types"),
            planted(MPICH, "mpi.waitany", params, "leak-types"));
    assertOutcomes(done.expect(0).json(), "^ok$", "^ok$");
  }

  @Test
  void aBenchmarkWithAFlippedBitGivesNoMeasurement() throws Exception {
    assertBenchmarksCatchAFlippedBit(MPICH);
  }

  @Tag("slow")
  @Test
  void aBenchmarkWithAFlippedBitGivesNoMeasurementOnOpenMpi() throws Exception {
    assertBenchmarksCatchAFlippedBit(OPEN_MPI);
  }

  private void assertBenchmarksCatchAFlippedBit(String mpi) throws Exception {
    String collectives = "bytes = 64, operation = ['bcast', 'allreduce', 'alltoall']";
    String[] entries = {
      planted(mpi, "mpi.pingpong", "bytes = 8", "flip"),
      planted(mpi, "mpi.nbody", "bodies = 100", "flip"),
      planted(mpi, "mpi.stream", "bytes = 8, pairs = 1", "flip-in-0"),
      planted(mpi, "mpi.collective", collectives, "flip")
    };
    JsonNode summary = runSuite("", entries).expect(1).json();
    assertThat(pointOutcomes(summary))
        .hasSize(6)
        .allMatch(
            line -> line.matches("wrong: .*(is corrupt at offset [45]|fails its checksum).*"));
    assertThat(summary.get("results")).allMatch(result -> result.get("latencies").isEmpty());
  }

  /** The test of the heap checkers has ranks die under Open MPI's launcher too. */
  @Test
  void aRankThatDiesIsNamedWhateverTheLauncherReturns() throws Exception {
    assertDeadRanksAreNamed(MPICH);
  }

  @Tag("slow")
  @Test
  void aRankThatDiesIsNamedOnOpenMpi() throws Exception {
    assertDeadRanksAreNamed(OPEN_MPI);
  }

  private void assertDeadRanksAreNamed(String mpi) throws Exception {
    String entry = planted(mpi, "mpi.lifecycle", "ranks = 2", "segv", "heap", "quit");
    assertOutcomes(
        runSuite("--stall 6s", entry).expect(1).json(),
        "^crashed: rank 1 died of SIGSEGV in traffic \\(MPI_Issend\\); after",
        "^crashed: rank 1 died of SIGABRT in traffic \\(MPI_Issend\\).*its heap is corrupt",
        "^failed: the launcher exited with status \\d+, and there is no end record from rank 0,"
            + " rank 1, in traffic");
  }

  @Test
  void aHangSaysWhoWaitsForWhomAndIsToldFromACrashAndLeavesNoSegment() throws Exception {
    assertHangsAreExplained(OPEN_MPI, MPICH);
  }

  @Tag("slow")
  @Test
  void eachHangIsExplainedOnTheOtherMpi() throws Exception {
    assertHangsAreExplained(MPICH, OPEN_MPI);
  }

  private void assertHangsAreExplained(String deadlockMpi, String otherMpi) throws Exception {
    String deadlock = planted(deadlockMpi, "mpi.lifecycle", "ranks = 2", "hang");
    String others = planted(otherMpi, "mpi.lifecycle", "ranks = 2", "stop", "finalize", "handler");
    assertOutcomes(
        runSuite("--stall 4s", deadlock, others).expect(1).json(),
        "^hung: ranks wait in traffic .*rank 0 waits in \\w+ for rank 1; rank 1 waits in MPI_Issend"
            + " for rank 0",
        "^hung: a rank fell silent in traffic: rank 1 ",
        "^hung: ranks wait in finalize \\(MPI_Finalize\\)",
        "^crashed: rank 1 died of SIGSEGV in traffic \\(MPI_Issend\\), then hung in its crash"
            + " handler");

    String segments =
        user.shell("sed -n 's,^segment: ,/dev/shm/,p' run/evidence/*/processes.txt").out();
    assertThat(segments.lines().map(Path::of)).isNotEmpty().noneMatch(Files::exists);
  }

  @Test
  void eachHeapCheckerCatchesAnOverrunOfOneByteAndPassesACleanJob() throws Exception {
    user.assumeInstalled("valgrind");
    String[] entries = {
      planted(OPEN_MPI, "mpi.lifecycle", "ranks = 2, heap_check = ['glibc', 'asan']", "overrun"),
      planted(MPICH, "mpi.lifecycle", "ranks = 2, heap_check = ['glibc', 'valgrind']", "overrun")
    };
    String byGlibc = "^crashed: rank 1 died of SIGABRT.*its heap is corrupt";
    assertOutcomes(
        runSuite("", entries).expect(1).json(),
        byGlibc,
        "^crashed: .*heap-buffer-overflow",
        byGlibc,
        "^crashed: .*Invalid write of size");
    user.run("run --heap-check mpi.lifecycle -p ranks=2 --trials 1" + BOTH_MPIS).expect(0);
  }

  @Test
  void aJobThatOutlivesItsRankOrHidesItsDeathFails() throws Exception {
    user.writeScript(
        "hanging", "[ $1 = --version ] && exec echo HYDRA; mpiexec.mpich \"$@\"; sleep 60");
    user.writeScript(
        "crashing", "[ $1 = --version ] && exec echo HYDRA; mpiexec.mpich \"$@\"; kill -SEGV $$");
    user.writeScript("lying", "mpiexec.mpich \"$@\"; exit 0");

    JsonNode summary =
        user.run(
                "run mpi.kill -p mpi=mpich -p ranks=2 -p stop=sigkill -p"
                    + " launcher=./hanging,./lying,./crashing --stall 4s"
                    + ONE_TRIAL)
            .expect(1)
            .json();
    assertThat(pointOutcomes(summary))
        .satisfiesExactly(
            hanging ->
                assertThat(hanging).startsWith("hung: the job did not end once it had lost a rank"),
            lying -> assertThat(lying).startsWith("failed: the launcher exited with status 0"),
            crashing -> assertThat(crashing).startsWith("crashed: the launcher died of SIGSEGV"));
  }

  @Test
  void theSettingThatAloneFailsLeadsTheReportAndItsBundleReproducesIt() throws Exception {
    user.with("PLANT", "flip");
    String out =
        user.run(
                "run mpi.pingpong -p mpi=mpich -p bytes=64 -p window=50ms -p env=none,LD_PRELOAD="
                    + plantLibrary(MPICH)
                    + " --trials 1 --out run")
            .expect(1)
            .out();

    List<String> fromVerdict =
        out.substring(out.indexOf("FAIL")).lines().filter(line -> !line.contains("***")).toList();
    assertThat(fromVerdict.get(1)).contains("failed only with env=LD_PRELOAD=");
    user.unpackBundle();
    user.shell("shakedown-bundle/reproduce.sh 1").expect(1);
    assertThat(user.shell("cat shakedown-bundle/REDACTED.txt").out())
        .doesNotContain("shakedown-rank.c");
    user.with("PLANT", "nothing").shell("shakedown-bundle/reproduce.sh 1").expect(0);
  }
}
