package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An import that does not finish leaves nothing that stands in the way of the next try. */
class ImportInterruptionIT extends AbstractIT {
  private static final int RUNS = 2000;
  private static final String IMPORT = "import table.csv --better higher --out disk/runs";

  private Path disk;

  @BeforeEach
  void writeTable() throws IOException {
    disk = Files.createDirectory(user.home.resolve("disk"));
    Files.writeString(user.home.resolve("table.csv"), "speed\n" + "1\n".repeat(RUNS));
  }

  @Test
  void afterCtrlCOrAKillTheSameCommandWorks() throws Exception {
    Path runs = disk.resolve("runs");
    for (String signal : new String[] {"INT", "KILL"}) {
      try (User.Running running = user.start(IMPORT)) {
        User.await("the import writes", () -> isWriting() || !running.process().isAlive());
        running.signal(signal);
        running.finish();
      }
      assumeTrue(!Files.exists(runs), "the import finished before the signal came");
      assertThat(disk.toFile().list()).hasSize(signal.equals("INT") ? 0 : 1);
    }

    user.run(IMPORT).expect(0);
    assertThat(disk.toFile().list()).containsExactly("runs");
    assertThat(runs.toFile().list()).hasSize(RUNS);
  }

  @Test
  void aFullDiskIsLeftAsItWas() throws Exception {
    String unshare = "unshare --user --map-root-user --mount sh -c ";
    assumeTrue(
        user.shell(unshare + "'mount -t tmpfs none disk'").status() == 0,
        "this host allows no user namespace");
    user.writeScript(
        "full.sh",
        "mount -t tmpfs -o size=64k none disk; mkdir disk/runs; echo mine >disk/runs/notes\n"
            + ("\"$SHAKEDOWN\" " + IMPORT + "; status=$?; find disk -mindepth 2; exit $status"));

    User.Done done = user.shell(unshare + "./full.sh").expect(4);
    assertThat(done.err()).contains("No space left on device").doesNotContain("Exception");
    assertThat(done.out()).isEqualTo("disk/runs/notes\n");
  }

  private boolean isWriting() {
    return Stream.of(Objects.requireNonNull(disk.toFile().listFiles()))
        .anyMatch(draft -> new File(draft, "writing").exists());
  }
}
