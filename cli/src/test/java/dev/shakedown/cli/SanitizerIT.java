package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** NVIDIA's real compute-sanitizer, old and new, with the real driver library and no GPU. */
class SanitizerIT extends AbstractIT {
  private static final String TIMED_OUT =
      "failed: compute-sanitizer exited with status 255: \"Error: No attachable process found";

  private String both;

  @BeforeEach
  void needTheTool() {
    assumeTrue(!Files.exists(Path.of("/proc/driver/nvidia")), "this host has a driver");
    both =
        "sanitizer = ['%s', '%s']"
            .formatted(User.nvidia("sanitizer-12"), User.nvidia("sanitizer-13"));
    user.with("LD_LIBRARY_PATH", User.nvidia("driver-575").resolve("cuda-compat").toString());
  }

  @Test
  void aLateTargetTripsTheLaunchTimeoutAndARoomyOneLetsItPass() throws Exception {
    JsonNode summary =
        user.run(
                "run "
                    + writeSuite(
                        "sanitizer.attach delay = '2s', launch_timeout = ['1s', '1m'], " + both)
                    + ONE_TRIAL)
            .expect(1)
            .json();
    assertThat(pointOutcomes(summary))
        .map(outcome -> outcome.replaceFirst("\\. compute.*", ""))
        .containsExactly(TIMED_OUT, "ok", TIMED_OUT, "ok");
    assertThat(RunFolder.open(user.home.resolve("run")).header().host().values())
        .contains("2023.1.1", "2026.1.0.0");
    user.shell(
            "\"$SHAKEDOWN\" bundle run && tar xzf run/bundle.tar.gz &&"
                + " shakedown-bundle/reproduce.sh 1 | grep Reproduced.")
        .expect(0);
  }

  @Test
  void everyToolPassesInParallelAndTheReportSaysThatNoPortWasBound() throws Exception {
    String suite =
        writeSuite(
            "sanitizer.parallel concurrency = 2, connection = 'default', " + both,
            "sanitizer.parallel tool = 'memcheck', connection = 'tcp', concurrency = [1, 11], "
                + both);
    JsonNode summary =
        user.shellInEmptyNetwork("\"$SHAKEDOWN\" run " + suite + ONE_TRIAL).expect(0).json();
    assertThat(pointOutcomes(summary)).hasSize(12).containsOnly("ok");
    assertThat(summary.at("/results/9/latencies/run/count").asInt()).isEqualTo(11);
    assertThat(summary.get("knees").findValuesAsText("last_clean")).containsExactly("11", "11");
    assertThat(user.home.resolve("run/summary.md"))
        .content()
        .contains("binds no port", "not exercised");
  }

  /** Each wrapper spares the runs that are alone, and all but one of the others. */
  @Test
  void noExitStatusIsTrusted() throws Exception {
    Map<String, String> faults = new LinkedHashMap<>();
    faults.put("crashing", "exec $tool --require-cuda-init=no sh -c 'kill -SEGV $$'");
    faults.put("quitting", "exec $tool --require-cuda-init=no sh -c 'exit 7'");
    faults.put("objecting", "echo '========= ERROR SUMMARY: 2 errors'");
    faults.put("failing", "$tool \"$@\"; exit 3");
    faults.put("frail", "$tool \"$@\"; kill -SEGV $$");
    faults.put("leaking", "sleep 60 >/dev/null 2>&1 & :");
    faults.put(
        "portless",
        "echo '========= Error: Failed to create TCP socket session due to lack of ports'; exit"
            + " 255");
    for (Map.Entry<String, String> fault : faults.entrySet()) {
      user.writeScript(
          fault.getKey(),
          "tool=%s/bin/compute-sanitizer\nfor turn in 1 2 3; do mkdir $TMPDIR/$turn 2>/dev/null && break; turn=; done\nif [ \"$turn\" = 3 ]; then %s; fi\nexec $tool \"$@\""
              .formatted(User.nvidia("sanitizer-13"), fault.getValue()));
    }
    JsonNode summary =
        user.run(
                "run sanitizer.parallel -p tool=memcheck -p connection=default -p concurrency=3 -p"
                    + " sanitizer="
                    + String.join(",", faults.keySet())
                    + ONE_TRIAL)
            .expect(1)
            .json();
    assertThat(pointOutcomes(summary))
        .zipSatisfy(
            List.of(
                "crashed: the target crashed, and compute-sanitizer exited with status 0.*2"
                    + " finished, 1 crashed",
                "failed: the target gave no end record, though compute-sanitizer exited with status"
                    + " 0.*2 finished, 1 failed",
                "failed: compute-sanitizer exited with status 0: .ERROR SUMMARY: 2 errors.*",
                "failed: compute-sanitizer exited with status 3;.*",
                "crashed: compute-sanitizer died of SIGSEGV.*",
                "leaked: compute-sanitizer left sleep running.*2 finished, 1 left processes",
                "exhausted: ran out of ports.*"),
            (outcome, pattern) -> assertThat(outcome).matches(pattern));
  }

  /** The real tool needs the real driver, so under the emulator a stand-in starts the target. */
  @Test
  void onAGpuTheTargetIsTheCudaClientAndWithoutNvidiasLibraryTheToolIsSkipped() throws Exception {
    user.writeScript(
        "plain",
        "[ $1 = --version ] && exec echo Compute Sanitizer Version 1; while [ ${1#--} != $1 ]; do"
            + " shift; done; exec \"$@\"");
    JsonNode summary =
        user.emulate(
                "--fault wrong-result",
                "run sanitizer.attach -p delay=0s -p sanitizer=plain,absent,"
                    + User.nvidia("sanitizer-13")
                    + ONE_TRIAL)
            .expect(1)
            .json();
    assertThat(pointOutcomes(summary))
        .satisfiesExactly(
            plain -> assertThat(plain).startsWith("wrong: target"),
            absent -> assertThat(absent).startsWith("skipped: there is no compute-sanitizer at"),
            real -> assertThat(real).contains("skipped", "NVIDIA's own libcuda.so.1"));
    assertThat(summary.get("caveats")).isEmpty();
  }
}
