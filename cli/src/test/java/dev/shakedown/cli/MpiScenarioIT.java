package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.TrialRecord;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the MPI scenarios on healthy libraries, and on hosts where they cannot run. */
class MpiScenarioIT extends AbstractMpiIT {
  @Test
  void bothLibrariesPassOnBothTransportsAndTheKernelConfirmsEach() throws Exception {
    JsonNode summary =
        user.withCharts()
            .run(
                "run mpi.pingpong mpi.waitany -p transport=shm,tcp -p bytes=70001 -p ranks=3 -p"
                    + " window=50ms"
                    + BOTH_MPIS
                    + ONE_TRIAL)
            .expect(0)
            .json();

    assertThat(summary.get("results"))
        .hasSize(8)
        .allSatisfy(
            result ->
                assertThat(result.at("/metrics/tcp_share/value").asDouble(-1))
                    .isEqualTo(result.at("/params/transport").asText().equals("tcp") ? 1 : 0));
    assertThat(summary.at("/results/4/metrics/messages/value").asDouble()).isGreaterThan(70_000);
    assertThat(user.home.resolve("run/charts/mpi.pingpong-one_way-percentiles.svg"))
        .content()
        .contains("openmpi, shm", "openmpi, tcp", "mpich, shm", "mpich, tcp");
    assertThat(RunFolder.open(user.home.resolve("run")).header().host().get("mpi.mpich.version"))
        .startsWith("MPICH");
  }

  @Test
  void everyOtherScenarioPasses() throws Exception {
    assertOtherScenariosPass(MPICH);
  }

  @Tag("slow")
  @Test
  void everyOtherScenarioPassesOnOpenMpi() throws Exception {
    assertOtherScenariosPass(OPEN_MPI);
  }

  private void assertOtherScenariosPass(String mpi) throws Exception {
    String scenarios = "mpi.stream mpi.collective mpi.nbody mpi.lifecycle mpi.kill";
    String params =
        " -p bytes=1001 -p ranks=3 -p pairs=2 -p bodies=301 -p window=50ms -p mpi=" + mpi;
    JsonNode summary = user.run("run " + scenarios + params + ONE_TRIAL).json();
    assertThat(pointOutcomes(summary)).hasSize(9).containsOnly("ok");
    long calls = summary.at("/results/1/latencies/call/count").asLong();
    assertThat(calls % 3).as("each call counts once for each rank").isZero();
    assertThat(calls).isPositive();
  }

  @Test
  void aBarrierWithNoSizeIsReportedBesideSeveralSizes() throws Exception {
    User.Done done =
        user.withCharts()
            .run(
                "run mpi.collective -p operation=barrier,bcast -p mpi=mpich -p window=20ms --trials"
                    + " 1")
            .expect(0);
    assertThat(done.out()).containsPattern("barrier +- +1 ok");
  }

  @Test
  void aLaunchThatHasNeverWorkedIsNoFailureOfTheHost() throws Exception {
    assertOutcomes(
        user.run("run mpi.lifecycle -p ranks=2 -p launch_args=--bogus" + BOTH_MPIS + ONE_TRIAL)
            .expect(4)
            .json(),
        "^error: no rank started.*bogus",
        "^error: no rank started.*bogus");
  }

  @Test
  void aLaunchThatWorkedBeforeAnInterruptionIsAFailureIfItBreaksAfterTheResume() throws Exception {
    user.writeScript(
        "launcher",
        """
        if [ "$1" = --version ] || mkdir first; then exec mpiexec.mpich "$@"; fi
        if mkdir second; then kill -TERM $(cat pid); sleep 60; fi
        exit 1
        """);
    user.shell(
            "echo $$ >pid; exec \"$SHAKEDOWN\" run mpi.lifecycle -p mpi=mpich -p ranks=2 -p"
                + " launcher=./launcher --trials 2 --out run")
        .expect(143);

    user.run("run --resume run").expect(1);

    assertThat(trials()).map(TrialRecord::outcome).containsExactly(Outcome.OK, Outcome.FAILED);
  }

  @Test
  void stagedBuffersGoThroughTheGpuAndALostCopyIsCaught() throws Exception {
    String staged =
        "run mpi.pingpong mpi.stream -p mpi=mpich -p bytes=1001 -p window=50ms --trials 1 --json -p"
            + " buffer=staged";

    assertThat(pointOutcomes(user.emulate("", staged + ",device").expect(3).json()))
        .map(outcome -> outcome.replaceAll("MPICH.* does", "does"))
        .containsExactly(
            "ok",
            "skipped: does not report support for CUDA",
            "ok",
            "skipped: does not report support for CUDA");
    assertThat(pointOutcomes(user.emulate("--fault wrong-copy", staged).expect(1).json()))
        .hasSize(2)
        .allMatch(outcome -> outcome.startsWith("wrong: message"));
  }

  @Test
  void aTransportThatWasNotUsedIsNoResult() throws Exception {
    JsonNode summary =
        user.run(
                "run mpi.pingpong -p mpi=openmpi -p bytes=8 -p window=50ms -p transport=shm -p"
                    + " 'env=OMPI_MCA_btl=self\\,tcp OMPI_MCA_btl_tcp_if_include=lo'"
                    + ONE_TRIAL)
            .expect(4)
            .json();
    assertThat(pointOutcomes(summary))
        .containsExactly("error: messages went by TCP, so this is no result for transport=shm");
  }

  @Test
  void anMpiThatIsMissingOrWillNotCompileIsASkipThatSaysWhy() throws Exception {
    Files.createDirectories(user.home.resolve("broken/bin"));
    user.writeScript("broken/bin/mpicc", "echo 'fatal error: mpi.h: No such file' >&2; exit 1");

    JsonNode summary =
        user.run("run mpi.lifecycle -p ranks=2 -p mpi=./broken,/nowhere" + ONE_TRIAL)
            .expect(3)
            .json();
    assertThat(pointOutcomes(summary))
        .satisfiesExactly(
            broken ->
                assertThat(broken)
                    .endsWith("cannot compile the rank program: fatal error: mpi.h: No such file"),
            absent -> assertThat(absent).endsWith("there is no /nowhere/bin/mpicc"));
  }

  /** The second launcher claims to be MPICH's, so only the ranks can notice that it is not. */
  @Test
  void aLauncherFromAnotherMpiNeverPasses() throws Exception {
    user.writeScript("other", "exec mpiexec.openmpi \"$@\"");
    user.writeScript(
        "disguised", "[ $1 = --version ] && exec echo HYDRA; shift 8; \"$@\" & \"$@\"; wait");

    JsonNode summary =
        user.run(
                "run mpi.lifecycle -p ranks=2 -p mpi=mpich -p launcher=./other,./disguised"
                    + ONE_TRIAL)
            .expect(4)
            .json();
    assertThat(pointOutcomes(summary))
        .satisfiesExactly(
            other -> assertThat(other).contains("skipped", "is not a launcher for MPICH"),
            disguised ->
                assertThat(disguised).contains("error: a rank found 1 in its job and not 2"));
  }

  @Test
  void runsThatStartAtOnceShareOneCompiledProgram() throws Exception {
    user.with("XDG_CACHE_HOME", user.home.resolve("cache"))
        .shell(
            "for i in 1 2; do \"$SHAKEDOWN\" run mpi.lifecycle -p mpi=mpich -p ranks=2 --trials 1 &"
                + " all=\"$all $!\"; done; for job in $all; do wait $job || exit; done")
        .expect(0);

    assertThat(user.shell("find cache -type f").out().lines())
        .singleElement()
        .asString()
        .endsWith("/shakedown-rank");
  }
}
