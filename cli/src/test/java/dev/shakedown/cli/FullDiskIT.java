package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests runs on a small disk, which is a tmpfs in a private mount namespace. */
class FullDiskIT extends AbstractIT {
  private static final String UNSHARE = "unshare --user --map-root-user --mount sh -c ";

  /** The larger disk has room for the run's files, and none for the evidence of its first trial. */
  @ParameterizedTest
  @ValueSource(strings = {"8k", "64k"})
  void aDiskThatIsFullAtTheStartBlocksNoRetry(String size) throws Exception {
    user.with("SIZE", size);

    User.Done done =
        user.shell(
                UNSHARE
                    + """
                    'mount -t tmpfs -o size=$SIZE none disk
                    try() { "$SHAKEDOWN" hunt --trials 2 --out disk/run -- sh -c "seq 99999; exit 1"; }
                    try; echo "status $?"; mount -o remount,size=4m disk; try'\
                    """)
            .expect(1);

    assertThat(done.err()).contains("cannot start a run in disk/run", "No space left on device");
    assertThat(done.out()).startsWith("status 4");
  }

  @Test
  void aFullDiskIsExitFourAndTheRunResumesOnceThereIsRoom() throws Exception {

    User.Done done =
        user.shell(
                UNSHARE
                    + """
                    'mount -t tmpfs -o size=40k none disk
                    "$SHAKEDOWN" run churn.restart --trials 150 --out disk/run --json
                    status=$?; cp -r disk/run run; exit $status'\
                    """)
            .expect(4);

    assertThat(done.err())
        .contains("No space left on device", "--resume disk/run")
        .doesNotContain("Exception");
    List<String> kept = user.trialRows("run");
    assertThat(kept).hasSizeBetween(10, 149).hasSize(done.json().get("trials").asInt());
    assertThat(user.run("run --resume run --json").expect(0).result().get("outcomes"))
        .hasToString("{\"ok\":150}");
    assertThat(user.trialRows("run")).startsWith(kept.toArray(String[]::new));
  }

  @BeforeEach
  void makeMountPoint() throws Exception {
    user.assumeUserNamespaces();
    Files.createDirectory(user.home.resolve("disk"));
  }
}
