package dev.shakedown.harness.evidence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RankCrashTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          prterun noticed that process rank 3 with PID 13 on node n2 exited on~signal 11 (Segmentation fault). | rank 3 on n2 died of SIGSEGV
          srun: error: n4: task 12: Aborted (core dumped)                                  | rank 12 on n4 died of SIGABRT
          =   PID 77 RUNNING AT n1~YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Bus error (signal 7) | the rank with pid 77 on n1 died of SIGBUS
          PID 76 RUNNING AT n1~= EXIT CODE: 9~EXIT STRING: Segmentation fault (signal 11)   | a rank died of SIGSEGV
          [n1:77 :0:77] Caught signal 11~PID 76 RUNNING AT n1~EXIT STRING: Segmentation fault (signal 11) | the rank with pid 77 died of SIGSEGV
          Abort(11) on node 1: application called MPI_Abort~EXIT STRING: Segmentation fault (signal 11) |
          EXIT STRING: Terminated (signal 15)                                              |
          mpirun noticed that process rank 1 with PID 0 on node n1 exited on signal 15 (Terminated). |
          """)
  void onlyALaunchersWordOfAFatalSignalIsACrash(String output, String detail) {
    assertThat(diagnose(output.replace("~", "\0\n")).map(Fault::detail).orElse(null))
        .isEqualTo(detail);
  }

  @Property(tries = 200, seed = "1")
  void otherOutputNeitherMakesACrashNorHidesOne(@ForAll String noise) {
    assertThat(diagnose(noise)).isEmpty();
    assertThat(
            diagnose(noise + "\nsrun: error: n4: task 1: Aborted\n" + noise).map(Fault::signature))
        .contains("a rank died of SIGABRT");
  }

  private static Optional<Fault> diagnose(String output) {
    return RankCrash.diagnose(
        Fault.of(Outcome.FAILED, "exited"), Optional.empty(), output, ProcessTreeSnapshot.NONE);
  }
}
