package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shakedown.results.folder.RunFolder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests with NVIDIA's real compute-sanitizer and driver library, but without a GPU. */
class SanitizerIT extends AbstractIT {
  private static final String TIMED_OUT =
      "failed: compute-sanitizer exited with status 255: \"Error: No attachable process found";

  @BeforeEach
  void useTheRealDriverWithoutAGpu() throws Exception {
    user.withoutGpu();

    user.with("LD_LIBRARY_PATH", Checkout.realDriver(575));
  }

  @Test
  void aLateTargetTripsAShortLaunchTimeoutButNotALongOne() throws Exception {
    assertLaunchTimeout("sanitizer-13", "2026.1.0.0");
    user.unpackBundle();
    assertThat(user.shell("shakedown-bundle/reproduce.sh 1").out()).contains("Reproduced.");
  }

  @Tag("slow")
  @Test
  void aLateTargetTripsTheLaunchTimeoutOfAnOldSanitizer() throws Exception {
    assertLaunchTimeout("sanitizer-12", "2023.1.1");
  }

  private void assertLaunchTimeout(String sanitizer, String version) throws Exception {
    String run =
        "run sanitizer.attach -p delay=2s -p launch_timeout=1s,1m -p sanitizer="
            + Checkout.nvidiaPackage(sanitizer);
    JsonNode summary = user.run(run + ONE_TRIAL).expect(1).json();
    assertThat(pointOutcomes(summary))
        .map(line -> line.replaceFirst("\\. compute.*", ""))
        .containsExactly(TIMED_OUT, "ok");
    assertThat(RunFolder.open(user.home.resolve("run")).header().host()).containsValue(version);
  }

  @Test
  void everyToolPassesInParallelAndTheReportSaysThatNoPortWasBound() throws Exception {
    assertEveryToolPasses("sanitizer-13");
  }

  @Tag("slow")
  @Test
  void everyToolOfAnOldSanitizerPassesInParallel() throws Exception {
    assertEveryToolPasses("sanitizer-12");
  }

  private void assertEveryToolPasses(String sanitizer) throws Exception {
    String scenario =
        "sanitizer.parallel sanitizer = '%s', ".formatted(Checkout.nvidiaPackage(sanitizer));
    String suite =
        writeSuite(
            scenario + "concurrency = 2, connection = 'default'",
            scenario + "tool = 'memcheck', connection = 'tcp', concurrency = [1, 11]");
    JsonNode summary =
        user.shellInEmptyNetwork("\"$SHAKEDOWN\" run " + suite + ONE_TRIAL).expect(0).json();
    assertThat(pointOutcomes(summary)).hasSize(6).containsOnly("ok");
    assertThat(summary.at("/results/5/latencies/run/count").asInt()).isEqualTo(11);
    assertThat(summary.get("knees").findValuesAsText("last_clean")).containsExactly("11");
    assertThat(user.home.resolve("run/summary.md"))
        .content()
        .contains("binds no port", "not exercised");
  }

  /** Each wrapper misbehaves in one of the three parallel runs, and in no run that is alone. */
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
          """
          tool=%s/bin/compute-sanitizer
          for turn in 1 2 3; do mkdir $TMPDIR/$turn 2>/dev/null && break; turn=; done
          if [ "$turn" = 3 ]; then %s; fi
          exec $tool "$@"
          """
              .formatted(Checkout.nvidiaPackage("sanitizer-13"), fault.getValue()));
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
        """
        [ $1 = --version ] && exec echo Compute Sanitizer Version 1
        while [ ${1#--} != $1 ]; do shift; done
        exec "$@"
        """);
    JsonNode summary =
        user.emulate(
                "--fault wrong-result",
                "run sanitizer.attach -p delay=0s -p sanitizer=plain,absent,"
                    + Checkout.nvidiaPackage("sanitizer-13")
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
