package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests {@code check-hardware} on emulated GPUs. */
class HardwareCheckIT extends AbstractIT {
  private static final String CHECK = "check-hardware --out check.tar.gz --json ";

  @Test
  void aFailedStepStopsNoOtherAndTheFileHasTheRawAnswersButNoSecret() throws Exception {
    user.writeScript("nvidia-smi", "echo \"Driver Version: 580, with $HF_TOKEN\"");
    user.with("HF_TOKEN", "hf_Zq81kkLm0PwX77aa")
        .with("PATH", user.home + ":" + System.getenv("PATH"));

    JsonNode result =
        user.emulate("--fault error:cuIpcGetMemHandle", CHECK + "gpu.ipc mps.server")
            .expect(1)
            .json();

    assertThat(result.get("steps").findValuesAsText("state"))
        .containsExactly("recorded", "pass", "fail", "pass", "recorded");
    Path files = unpack();
    assertThat(files.resolve(result.at("/findings/0/evidence/0").asText())).isDirectory();
    assertThat(files.resolve("02-doctor/calls.txt"))
        .content()
        .contains("< cuDeviceGetName([\"Emulated Hopper GPU\"], 256, 0) = 0")
        .contains("< nvmlDeviceGetCount_v2([1]) = 0");
    assertThat(files.resolve("03-gpu.ipc/calls.txt"))
        .content()
        .containsPattern("< cuIpcGetMemHandle\\(\\[], \\d+\\) = 999");
    assertThat(files.resolve("04-mps.server/calls.txt"))
        .content()
        .containsPattern("< get_client_list \\d+: \\$'\\d+\\\\n' = 0");
    assertThat(files.resolve("04-mps.server/mps-server.log")).content().contains("is ACTIVE");
    assertThat(files.resolve("04-mps.server/run/report.html")).isNotEmptyFile();
    assertThat(files.resolve("01-host/nvidia-smi-query.txt")).content().contains("Driver Version");
    user.shell("grep -r Zq81kkLm0PwX77aa shakedown-check").expect(1);
    assertThat(user.run(CHECK).expect(2).err()).contains("exists already");
  }

  @Test
  void aDriverThatHangsUsesUpOnlyEachStepsShareOfTheTime() throws Exception {
    JsonNode result =
        user.emulate("--fault hang-init", CHECK + "gpu.launch --within 15s").expect(3).json();

    assertThat(result.get("steps").findValuesAsText("state"))
        .containsExactly("recorded", "inconclusive", "inconclusive", "recorded");
    assertThat(result.get("not_checked").toString())
        .contains("did not finish within its time limit");
    user.awaitNoProcesses();
  }

  @Test
  void aHostWithoutAGpuIsInconclusive() throws Exception {
    assertThat(user.emulate("--gpus 0", CHECK).expect(3).out()).contains("no NVIDIA GPU");
  }

  @Tag("slow")
  @Test
  void anInterruptionLeavesMpsWorkingAndStillWritesTheFile() throws Exception {
    try (User.Running running =
        user.startShell(
            User.emulated(
                "--fault wedge-on-kill --log planted",
                "\"$SHAKEDOWN\" " + CHECK + "share.neighbour mps.limit"))) {
      User.await("a hog and its neighbour", () -> user.processesOf("shakedown-client").size() > 1);
      running.signal("INT");
      assertThat(running.finish().expect(130).json().get("verdict").asText())
          .isEqualTo("inconclusive");
    }
    user.awaitNoProcesses();

    assertThat(unpack().resolve("summary.txt")).content().contains("interrupted", "mps.limit");
    assertThat(user.home.resolve("planted")).isEmptyFile();
  }

  @Tag("slow")
  @Test
  void theWholeCheckPassesFromTheArchiveWithNoJava() throws Exception {
    user.shell(Checkout.file("scripts/package") + " --out .").expect(0);
    user.writeScript(
        "node.sh",
        """
        set -e
        mkdir kit tools
        tar xzf shakedown-*.tar.gz -C kit --strip-components=1
        for tool in bash cat date dirname env find grep head locale ls mktemp readlink rmdir sleep timeout; do
          ln -s $(command -v $tool) tools
        done
        PATH=${PATH%%:*}:$PWD/tools JAVA_HOME=/nowhere exec kit/bin/shakedown \
        """
            + CHECK);

    JsonNode result = user.shell(User.emulated("--gpus 2", "./node.sh")).expect(0).json();

    assertThat(result.get("steps"))
        .filteredOn(step -> step.get("state").asText().equals("skipped"))
        .map(step -> step.get("name").asText())
        .allMatch(name -> name.matches("(mpi|sanitizer)\\..*"));
    assertThat(result.get("left_out")).isEmpty();
    // The launches of a timed loop number many thousands.
    assertThat(Files.readAllLines(unpack().resolve("06-gpu.launch/calls.txt")))
        .filteredOn(line -> line.contains("< cuLaunchKernel"))
        .hasSizeBetween(8, 30);
  }

  private Path unpack() throws Exception {
    user.shell("tar xzf check.tar.gz").expect(0);
    return user.home.resolve("shakedown-check");
  }
}
