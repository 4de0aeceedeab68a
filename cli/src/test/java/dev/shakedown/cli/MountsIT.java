package dev.shakedown.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that clean-up leaves the user's data alone when a trial has mounted it. */
class MountsIT {
  private static final String JOB =
      """
      data=$PWD/data
      cd "$TMPDIR"
      odd=$(printf 'a b\\n\\377')
      mkdir -p "deep/$odd" plain/inner memory
      touch file plain/inner/litter "plain/$odd"
      ln -s "$data" link
      mount --bind "$data" "deep/$odd"
      mount --bind "$data/single" file
      mount -t tmpfs none memory && touch memory/kept
      chmod 0 plain/inner
      keeper=$PPID
      warden=$(cut -d' ' -f4 /proc/$keeper/stat)
      jvm=$(cut -d' ' -f4 /proc/$warden/stat)
      """;

  @ParameterizedTest
  @CsvSource({
    "the JVM and then the warden, true, 0",
    "the warden alone, kill -KILL $jvm; sleep 99, 137",
    "the JVM alone, kill -KILL $warden; sleep 99, 4"
  })
  void mountsStayAndAreNamedWhoeverCleansUp(
      String cleaner, String ending, int status, @TempDir Path home)
      throws IOException, InterruptedException {
    User user = new User(home);
    user.assumeUserNamespaces();
    user.writeScript("job.sh", JOB + ending);
    // The pipe stays open until the warden has exited.
    user.writeScript(
        "host.sh",
        """
        mkdir -p data/inner && touch data/single data/inner/precious && chmod 751 data
        { "$SHAKEDOWN" hunt --trials 1 -- ./job.sh; echo "status $?"; } 2>&1 | cat -v >&2
        find data | sort; stat -c %a data
        cd tmp/*/[0-9]* && ls . memory
        """);

    User.Done done = user.shell("unshare -Urm ./host.sh").expect(0);

    assertThat(done.out().strip().replaceAll("\\s+", " "))
        .as(cleaner)
        .isEqualTo(
            "data data/inner data/inner/precious data/single 751 .: deep file memory memory: kept");
    assertThat(done.err()).contains("status " + status);
    assertThat(done.err().lines().filter(line -> line.contains("something is mounted there")))
        .hasSize(3);
  }
}
