package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a host on which MPS cannot work is told apart from a broken MPS. */
class MpsHostIT extends AbstractIT {
  private static final String SANDBOX =
      "echo 'Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016' >version; mount --bind"
          + " version /proc/version";
  private static final String SUITE =
      """
      [[scenario]]
      name = "gpu.launch"
      params = { window = "20ms" }
      [[scenario]]
      name = "mps.server"
      params = { clients = 1, bodies = 64 }
      """;

  @Test
  void aSandboxThatLacksMpsSkipsAnOptionalPoint() throws Exception {
    JsonNode summary = runSuite(SANDBOX, "--fault server-fails", "").expect(0).json();

    assertThat(pointOutcomes(summary).get(1)).contains("skipped", "gVisor", "unknown error");
  }

  @Test
  void theSameFailureOutsideASandboxFails() throws Exception {
    JsonNode summary = runSuite("true", "--fault server-fails", "").expect(1).json();

    assertThat(pointOutcomes(summary).get(1)).startsWith("failed");
  }

  @Test
  void tooSmallASharedMemoryLeavesARequiredPointInconclusive() throws Exception {
    JsonNode result =
        onHost(sharedMemoryOf("1m"), "--fault needs-shm", "run mps.server" + ONE_TRIAL)
            .expect(3)
            .result();

    assertThat(result.get("skipped").asText()).contains("/dev/shm", "1 MiB");
  }

  @Test
  void theDaemonGetsMoreDescriptorsThanTheUsersSoftLimit() throws Exception {
    JsonNode result =
        onHost(
                "ulimit -Sn 256",
                "--fault needs-descriptors",
                "run mps.limit -p clients=6" + ONE_TRIAL)
            .expect(0)
            .result();

    assertThat(result.get("outcomes")).hasToString("{\"ok\":1}");
  }

  @Test
  void outOfMemoryWithMemoryFreeIsAFailureAndNoLimit() throws Exception {
    JsonNode result =
        user.emulate("--fault early-oom", "run mps.limit" + ONE_TRIAL).expect(1).result();

    assertThat(result.at("/signatures/0/detail").asText())
        .contains("client 5 was refused, though", "OUT_OF_MEMORY");
    assertThat(result.get("metrics")).isEmpty();
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | --driver 580                                      | 0 | ok
          true  | --fault server-unsupported                        | 0 | skipped: MPS does not work
          true  | --fault server-crashes                            | 1 | failed
          true  | --fault server-hangs                              | 1 | hung
          true  | --fault no-daemon                                 | 1 | failed
          true  | --fault silent-fallback                           | 4 | error
          true  | --fault server-fails --fault error:cuCtxCreate_v2 | 1 | failed
          false | --fault server-unsupported                        | 3 | skipped: the driver says
          false | --fault needs-shm                                 | 0 | ok
          """)
  void onlyARefusalThatTheHostExplainsCanPass(
      boolean sandboxed, String faults, int status, String outcome) throws Exception {
    JsonNode summary =
        runSuite(sandboxed ? SANDBOX : "true", faults, " --stall 3s").expect(status).json();

    assertThat(pointOutcomes(summary).get(1)).startsWith(outcome);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true                                      | --fault other-refusal            | 0 | 48 | 48
          true                                      | --fault big-contexts             | 0 | 31 | 0
          mount -t tmpfs -o size=44m none /dev/shm  | --fault needs-shm                | 0 | 5  | 0
          ulimit -n 300                             | --fault needs-descriptors        | 0 | 4  | 0
          true                                      | --fault early-error              | 1 | 0  | 0
          true                                      | --fault early-error --driver 418 | 1 | 0  | 0
          """)
  void onlyAFullServerGivesAClientLimit(
      String setUp, String faults, int status, int admitted, int limit) throws Exception {
    JsonNode result = onHost(setUp, faults, "run mps.limit" + ONE_TRIAL).expect(status).result();

    assertThat(result.at("/metrics/clients_admitted/value").asInt()).isEqualTo(admitted);
    assertThat(result.at("/metrics/client_limit/value").asInt()).isEqualTo(limit);
  }

  @Tag("slow")
  @ParameterizedTest
  @CsvSource({"true, 0", "false, 3"})
  void aSanitizerThatRefusesTheDeviceIsNoFaultOfTheGpu(boolean sandboxed, int status)
      throws Exception {
    user.writeScript(
        "compute-sanitizer",
        """
        [ "$1" != --version ] || exec echo 'NVIDIA (R) Compute Sanitizer Version 2025.3.1'
        echo '========= Error: Device not supported'; exit 1\
        """);
    user.write(
        "suite.toml",
        SUITE.replaceFirst("(?s)mps.server.*", "sanitizer.attach\"\nparams = { delay = '0s' }"));

    JsonNode summary =
        onHost(sandboxed ? SANDBOX : "true", "", "run suite.toml --sanitizer ." + ONE_TRIAL)
            .expect(status)
            .json();

    assertThat(pointOutcomes(summary).get(1)).contains("skipped", "Device not supported");
  }

  private static String sharedMemoryOf(String size) {
    return "mount -t tmpfs -o size=" + size + " none /dev/shm";
  }

  private User.Done runSuite(String setUp, String faults, String options) throws Exception {
    user.write("suite.toml", SUITE);
    return onHost(setUp, faults, "run suite.toml" + ONE_TRIAL + options);
  }

  /** Runs Shakedown under the emulator, in a mount namespace that the script has set up. */
  private User.Done onHost(String setUp, String faults, String arguments) throws Exception {
    user.assumeUserNamespaces();
    user.writeScript("host.sh", "set -e\n" + setUp + "\nexec \"$SHAKEDOWN\" " + arguments);
    return user.shell(User.emulated(faults, "unshare -Urm ./host.sh"));
  }
}
