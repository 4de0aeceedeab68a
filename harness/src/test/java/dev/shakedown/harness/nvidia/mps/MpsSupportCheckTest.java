package dev.shakedown.harness.nvidia.mps;

import static org.assertj.core.api.Assertions.assertThat;

import dev.shakedown.harness.SupportCheck;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MpsSupportCheckTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Failed to start : unknown error; Server 7 exited with status 1           | true  | explained
          Failed to start : unknown error; Server 7 exited with status 1           | false | broken
          Failed to start : operation not supported; Server 7 exited with status 1 | false | unexplained
          NEW SERVER 7: Ready                                                      | true  | explained
          NEW SERVER 7: Ready                                                      | false | broken
          Server 7 exited with status 11                                           | true  | broken
          NEW SERVER 7: Ready; Server 7 exited with status 1; Failed to start      | true  | broken
          NEW SERVER 7: Ready; Client process 8 encountered a fatal GPU error      | true  | broken
          """)
  void aServerThatDiedIsNeverTakenForMissingSupport(
      String log, boolean sandboxed, String expected) {
    SupportCheck.Failure failure =
        MpsSupportCheck.explain(
            MpsLog.ofServer(log.replace("; ", "\n")), Optional.empty(), sandboxed);

    if (expected.equals("broken")) {
      assertThat(failure).isNull();
    } else {
      assertThat(failure.explained()).isEqualTo(expected.equals("explained"));
    }
  }
}
