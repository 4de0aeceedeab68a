package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that other users of a GPU are noticed, even where NVML hides their processes. */
class GpuTenantIT extends AbstractIT {
  private static final String CONTAINER = "unshare -Urpf --mount-proc";
  private static final String LAUNCH = "gpu.launch window = '300ms'";
  private static final String KILL = "churn.restart sharing = 'mps', stop = 'sigkill', bodies = 64";
  private static final String LIMIT = "mps.limit clients = 2";

  /** GPU 0 has no tenant, and is the control. */
  @Test
  void aTenantOutsideTheContainerKeepsHarmfulPointsOffItsGpuAlone() throws Exception {
    user.assumeUserNamespaces();
    String run = "run " + writeSuite(LAUNCH, KILL, LIMIT) + " --disruptive";
    JsonNode summary = besideATenant("", CONTAINER + " \"$SHAKEDOWN\" " + run);
    assertThat(warningKinds(summary)).startsWith("[]", "[foreign-process]");
    List<String> outcomes = pointOutcomes(summary);
    assertThat(List.of(outcomes.get(2), outcomes.get(4))).containsOnly("ok");
    assertThat(List.of(outcomes.get(3), outcomes.get(5)))
        .allMatch(outcome -> outcome.matches("skipped: .*another process uses GPU 1: 304 MiB.*"));
  }

  /** The probe before the run and the telemetry before each trial must give the same answer. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
                                                        | 0   | 1
          --driver 418                                  | 0   | 1
          --mig 2                                       | 0:0 | 1
          --mig 2 --fault hidden-tenant                 | 0:0 | 0
          --fault hidden-mps-server                     | 0   | 0
          --driver 418 --fault hidden-tenant            | 0   | 0
          --display                                     | 0   | 0
          --fault error:nvmlDeviceGetMemoryInfo_v2 --fault error:nvmlDeviceGetMemoryInfo | 0 | 0
          --fault error:nvmlDeviceGetComputeRunningProcesses_v2 | 0 | 0
          """)
  void aGpuCountsAsUnusedOnlyIfNvmlShowsThat(String options, String device, int unused)
      throws Exception {
    user.writeScript(
        "ask.sh",
        """
        %1$s/shakedown-probe library=nvml | tee facts
        : | %1$s/shakedown-telemetry index=0 %2$s uuid=$(sed -n 's|.* 0/uuid ||p' facts)\
        """
            .formatted(Checkout.PROGRAMS, device.contains(":") ? "mig=0" : ""));
    User.Done done = user.shell(User.emulated(Objects.toString(options, ""), "./ask.sh")).expect(0);
    assertThat(done.out())
        .contains(device + "/vacant " + unused, "vacant=" + unused)
        .doesNotContain("vacant=" + (1 - unused));
  }

  /** The emulator reads its settings anew in each process, so the tenant comes after the plan. */
  @Test
  void aTenantThatComesAfterThePlanStopsTheRunBeforeMpsIsFilled() throws Exception {
    user.writeScript(
        "job.sh",
        """
        "$SHAKEDOWN" run %s --trials 30 --out run & run=$!
        until grep -qs gpu.launch run/trials.csv; do sleep 0.01; done
        echo hidden-tenant=1000000 >>"${LD_LIBRARY_PATH%%%%:*}/settings"
        wait $run\
        """
            .formatted(writeSuite("gpu.launch window = '50ms'", LIMIT)));
    assertThat(user.shell(User.emulated("", "./job.sh")).expect(3).err())
        .contains("not known to be free of other processes");
  }

  @Test
  void inExclusiveModeAHiddenMpsServerMeansASkipAndNoFailure() throws Exception {
    JsonNode summary =
        user.emulate(
                "--exclusive --gpus 2 --fault hidden-mps-server@1",
                "run " + writeSuite(LAUNCH) + ONE_TRIAL)
            .expect(3)
            .json();
    assertThat(pointOutcomes(summary).get(0)).isEqualTo("ok");
    assertThat(pointOutcomes(summary).get(1))
        .contains("skipped: GPU 1 is in exclusive-process mode");
  }

  /** The tenant is inside the sandbox, so it too is listed as pid 1. */
  @Test
  void inASandboxThatGivesEveryProcessPidOneOnlyAnotherUserIsForeign() throws Exception {
    assertThat(warningKinds(besideATenant("--sandbox", "\"$SHAKEDOWN\" run " + writeSuite(LAUNCH))))
        .containsExactly("[]", "[foreign-process]");
  }

  /** Runs one trial of each point on two GPUs, while a tenant has GPU 1, which CUDA calls 0. */
  private JsonNode besideATenant(String options, String command) throws Exception {
    user.writeScript(
        "job.sh",
        """
        mkfifo hold; %s/shakedown-client backend=cuda hold=module <hold >said &
        exec 9>hold; until grep -qs idle said; do sleep 0.01; done
        %s; exec 9>&-; wait\
        """
            .formatted(Checkout.PROGRAMS, command + ONE_TRIAL));
    return user.shell(User.emulated("--gpus 2 " + options, "./job.sh")).json();
  }
}
