package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Tests hosts that are unlike a developer's desktop. */
class SurroundingsIT extends AbstractIT {

  @Test
  void chartsAreDrawnOnANodeWithNoFonts() throws Exception {
    user.withCharts();
    Path nothing = user.write("fonts.conf", "<fontconfig></fontconfig>");
    user.with("FONTCONFIG_FILE", nothing)
        .with("JAVA_TOOL_OPTIONS", "-Duser.home=" + user.home)
        .with("DISPLAY", ":99");
    assertThat(user.run("run churn.restart --trials 3 --out run").expect(0).err())
        .doesNotContain("could not be drawn");
    assertThat(user.home.resolve("run/charts/churn.restart-restart-percentiles.png"))
        .isNotEmptyFile();
  }

  @Test
  void cronsLocaleAndAGermanJvmChangeNothing() throws Exception {
    user.with("LC_ALL", "C").with("JAVA_TOOL_OPTIONS", "-Duser.language=de -Duser.country=DE");
    String word = "\"$(printf 'gr\\303\\274n')\"";
    JsonNode summary =
        user.run("run churn.restart --trials 3 --json --out run --label colour=" + word)
            .expect(0)
            .json();
    assertThat(summary.at("/labels/colour").asText()).isEqualTo("grün");
    assertThat(user.run("report run").expect(0).out()).contains("[0%, 70.8%]");
  }

  @Test
  void aTerminalGetsAProgressBarWithCounts() throws Exception {
    user.assumeInstalled("script");
    User.Done done =
        user.with("TERM", "xterm")
            .shell("script -qec '\"$SHAKEDOWN\" hunt --duration 4s -- sleep 0.1' /dev/null")
            .expect(0);
    assertThat(done.out()).containsPattern("\r\033\\[K *\\d+% \\[=*>? *] .* \\d+ ok");
  }

  @Test
  void aMissingBuildToolIsNamedWithItsInstallCommand() throws Exception {
    User.Done done =
        user.shell(
                """
                mkdir bin clone; cp -r "${SHAKEDOWN%/*}" clone/
                for tool in bash readlink apt-get javac cc; do ln -s "$(command -v env)" "bin/$tool"; done
                ln -sf "$(command -v bash)" "$(command -v readlink)" bin/
                JAVA_HOME= CC= PATH=$PWD/bin clone/scripts/shakedown run
                """)
            .expect(2);
    assertThat(done.err())
        .isEqualTo(
            "shakedown: the build needs mvn make; install with: sudo apt-get install maven make\n");
  }

  @Test
  void anUnusableTemporaryFolderIsRefusedBeforeTheRunFolderIsMade() throws Exception {
    User.Done done =
        user.with("TMPDIR", "/no/such/folder").run("run churn.restart --out run").expect(2);
    assertThat(done.err()).contains("set TMPDIR");
    assertThat(user.home.resolve("run")).doesNotExist();
  }
}
