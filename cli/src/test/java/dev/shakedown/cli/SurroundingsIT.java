package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Hosts that are not a developer's desktop. */
class SurroundingsIT extends AbstractIT {

  @Test
  void chartsAreDrawnOnANodeWithNoFonts() throws Exception {
    user.withCharts();
    Path nothing = Files.writeString(user.home.resolve("fonts.conf"), "<fontconfig></fontconfig>");
    user.with("FONTCONFIG_FILE", nothing.toString())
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
    assertThat(
            user.run("run churn.restart --trials 3 --json --out run --label colour=" + word)
                .expect(0)
                .json()
                .at("/labels/colour")
                .asText())
        .isEqualTo("grün");
    assertThat(user.run("report run").expect(0).out()).contains("[0%, 70.8%]");
  }

  @Test
  void aTerminalGetsABarWithATally() throws Exception {
    assumeTrue(user.shell("command -v script").status() == 0, "script(1) is not installed");
    User.Done done =
        user.with("TERM", "xterm")
            .shell("script -qec '\"$SHAKEDOWN\" run churn.restart --duration 4s' /dev/null")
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
    assertThat(
            user.with("TMPDIR", "/no/such/folder")
                .run("run churn.restart --out run")
                .expect(2)
                .err())
        .contains("set TMPDIR");
    assertThat(user.home.resolve("run")).doesNotExist();
  }
}
