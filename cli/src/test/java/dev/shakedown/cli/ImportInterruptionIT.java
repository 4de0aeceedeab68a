package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests that an unfinished import leaves nothing in the way of the next one. */
class ImportInterruptionIT extends AbstractIT {
  private static final int RUNS = 2000;
  private static final String IMPORT = "import table.csv --better higher --out disk/runs";

  private Path disk;

  @BeforeEach
  void writeTable() throws IOException {
    disk = Files.createDirectory(user.home.resolve("disk"));
    user.write("table.csv", "speed\n" + "1\n".repeat(RUNS));
  }

  @Test
  void afterCtrlCOrAKillTheSameCommandWorks() throws Exception {
    interruptAnImport("INT");
    assertThat(disk).isEmptyDirectory();

    interruptAnImport("KILL");
    assertThat(disk.toFile().list()).as("the draft, which SIGKILL leaves behind").hasSize(1);

    user.run(IMPORT).expect(0);
    assertThat(disk.toFile().list()).containsExactly("runs");
    assertThat(disk.resolve("runs").toFile().list()).hasSize(RUNS);
  }

  /** Signals an import while it writes. If the import was quicker than the test, tries again. */
  private void interruptAnImport(String signal) throws Exception {
    for (int attempt = 0; attempt < 5; attempt++) {
      try (User.Running running = user.start(IMPORT)) {
        User.await("the import to write", () -> isWriting() || !running.process().isAlive());
        user.shell("kill -" + signal + " " + running.process().pid());
        running.finish();
      }
      if (!Files.exists(disk.resolve("runs"))) {
        return;
      }
      user.shell("rm -r disk/runs").expect(0);
    }
    fail("every import finished in spite of SIG" + signal);
  }

  @Test
  void aFullDiskIsLeftAsItWas() throws Exception {
    user.assumeUserNamespaces();
    user.writeScript(
        "full.sh",
        """
        mount -t tmpfs -o size=64k none disk; mkdir disk/runs; echo mine >disk/runs/notes
        "$SHAKEDOWN" %s
        status=$?; find disk -mindepth 2; exit $status
        """
            .formatted(IMPORT));

    User.Done done = user.shell("unshare -Urm ./full.sh").expect(4);
    assertThat(done.err()).contains("No space left on device").doesNotContain("Exception");
    assertThat(done.out()).isEqualTo("disk/runs/notes\n");
  }

  private boolean isWriting() {
    return Stream.of(Objects.requireNonNull(disk.toFile().listFiles()))
        .anyMatch(draft -> new File(draft, "writing").exists());
  }
}
