package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that a failure of Shakedown's own JVM never reads as a verdict on the host. */
class JvmFailureIT extends AbstractIT {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ulimit -v 2000000; export SHAKEDOWN_JAVA_OPTIONS=-Xmx4g | ulimit -v is 2000000
          ulimit -n 40                                            | ulimit -n is 40
          export SHAKEDOWN_JAVA_OPTIONS=-XX:+Nonsense             | Nonsense
          export JAVA_TOOL_OPTIONS=-Xmx1k                         | JAVA_TOOL_OPTIONS is set
          export SHAKEDOWN_JAVA_OPTIONS=-version                  | SHAKEDOWN_JAVA_OPTIONS is set
          export SHAKEDOWN_JAVA_OPTIONS=-XX:MaxMetaspaceSize=1m   | Metaspace
          """)
  void aJvmThatCannotStartGivesStatusFourAndOneLine(String setting, String cause) throws Exception {
    User.Done done = user.shell(setting + "; exec \"$SHAKEDOWN\" list").expect(4);
    assertThat(done.err()).startsWith("shakedown: Java ").contains(cause).hasLineCount(1);
    assertThat(done.out()).isEmpty();
  }

  @Test
  void theArchivesLauncherWorksInAPathWithASpaceAndNamesAMissingJar() throws Exception {
    user.with("CHECKOUT", Checkout.ROOT)
        .with("RUNTIME", System.getProperty("java.home"))
        .shell(
            """
            set -e
            mkdir -p 'a b/bin'; cd 'a b'
            cp -r "$CHECKOUT/cli/target/shakedown/lib" .; ln -s "$RUNTIME" runtime; touch lib/commit
            cp "$CHECKOUT/scripts/launch.sh" lib; install "$CHECKOUT/cli/src/main/sh/shakedown" bin
            """)
        .expect(0);
    String hiddenCrash = "sh -c 'ulimit -c 0; sh -c \"kill -SEGV \\$\\$\" 2>&-| cat' ";
    assertThat(user.shell("'a b/bin/shakedown' hunt --trials 1 -- " + hiddenCrash).expect(1).out())
        .contains("after sh died of SIGSEGV");

    User.Done done = user.shell("rm 'a b'/lib/picocli*; 'a b/bin/shakedown' list").expect(4);

    assertThat(done.err()).contains("picocli").hasLineCount(1);
  }

  @Test
  void aCrashInMidRunGivesStatusFourAndLeavesNoJvmCrashFile() throws Exception {
    try (User.Running running =
        user.start("hunt --trials 1 --out run -- sh -c 'touch began; sleep 99'")) {
      User.await("the command", () -> Files.exists(user.home.resolve("began")));
      running.signal("ILL");
      assertThat(running.finish().expect(4).err()).containsOnlyOnce("shakedown: Java stopped");
    }
    user.awaitNoProcesses();
    assertThat(user.home).isDirectoryNotContaining("glob:**/{hs_err,core}*");
  }

  @Test
  void aBenchmarksJvmThatRunsOutOfMemoryIsAnErrorAndNoFailure() throws Exception {
    // Both JVMs read the first variable, and only Shakedown's own reads the second.
    user.with("JAVA_TOOL_OPTIONS", "-XX:MaxMetaspaceSize=2m")
        .with("SHAKEDOWN_JAVA_OPTIONS", "-XX:MaxMetaspaceSize=1g");
    User.Done done =
        user.run(
            "run msg.pingpong -p transport=unix -p bytes=8 -p pairs=1 -p window=50ms" + ONE_TRIAL);
    assertThat(pointOutcomes(done.expect(4).json()))
        .singleElement()
        .asString()
        .startsWith("error: the benchmark's JVM ran out of memory");
  }

  @Test
  void aHuntedCommandInheritsNothingThatWasMeantForTheJvm() throws Exception {
    user.with("_JAVA_SR_SIGNUM", "40")
        .run(
            "hunt --trials 1 --no-preload --expect '^_JAVA_SR_SIGNUM=40$' --fail-on"
                + " '^(LD_PRELOAD|SHAKEDOWN_JVM|SHAKEDOWN_USERS)' -- env")
        .expect(0);
  }
}
