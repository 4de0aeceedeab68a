package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A hunt round a user's own launcher, whose ranks announce nothing. */
class MpiHuntIT extends AbstractMpiIT {
  @ParameterizedTest
  @ValueSource(strings = {"openmpi", "mpich"})
  void aRanksCrashIsNamedWhateverTheLauncherDoes(String mpi) throws Exception {
    assertThat(
            pointOutcomes(
                hunt(mpi, "-p fault=none,segv,heap,handler,hang --stall 6s", "exit $?")
                    .expect(1)
                    .json()))
        .satisfiesExactly(
            none -> assertThat(none).isEqualTo("ok"),
            segv -> assertThat(segv).matches("crashed: rank 1.* died of SIGSEGV in MPI_Send.*"),
            heap ->
                assertThat(heap)
                    .matches("crashed: rank 1.* died of SIGABRT.*its heap is corrupt.*"),
            handler ->
                assertThat(handler)
                    .matches(
                        "crashed: rank 1 died of SIGSEGV in MPI_Send, then hung in its crash"
                            + " handler"),
            hang -> assertThat(hang).startsWith("hung: solver waits in MPI_"));
  }

  @Test
  void notEvenAScriptThatDropsTheStatusHidesIt() throws Exception {
    assertThat(pointOutcomes(hunt("openmpi", "-p fault=segv", "exit 0").expect(1).json()))
        .singleElement()
        .asString()
        .contains("crashed: rank 1", "SIGSEGV");
  }

  @Test
  void theHeapCheckTurnsAHarmlessOverrunIntoACrash() throws Exception {
    hunt("openmpi", "-p fault=overrun", "exit $?").expect(0);

    assertThat(
            pointOutcomes(
                hunt("openmpi", "-p fault=overrun --heap-check", "exit $?").expect(1).json()))
        .singleElement()
        .asString()
        .contains("crashed: rank 1", "its heap is corrupt");
  }

  private User.Done hunt(String mpi, String options, String ending) throws Exception {
    user.writeScript(
        "job.sh",
        "mpiexec.%s -n 2 sh -c 'LD_PRELOAD=$LD_PRELOAD:%s exec %s'; %s"
            .formatted(mpi, fixture(mpi, "libplant.so"), fixture(mpi, "solver"), ending));
    return WalkThroughIT.allowingMpi(user)
        .run("hunt --trials 1 --json --env 'PLANT={fault}' " + options + " -- ./job.sh");
  }
}
