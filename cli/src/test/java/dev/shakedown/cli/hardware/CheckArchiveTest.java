package dev.shakedown.cli.hardware;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckArchiveTest {
  private static final CheckResult RESULT =
      CheckResult.of("node", false, Duration.ZERO, List.of(), List.of());

  @TempDir Path work;
  @TempDir Path out;

  @Test
  void theLargestFilesAreLeftOutAndNamedUntilItFits() throws IOException {
    Files.writeString(work.resolve("large.txt"), noise(20_000));
    Files.writeString(work.resolve("small.txt"), "a small answer\n" + noise(1000));

    assertThat(write(1_000_000).leftOut()).isEmpty();
    assertThat(write(50_000).leftOut()).singleElement().asString().startsWith("large.txt");
    assertThat(Files.size(out.resolve("check.tar.gz"))).isLessThanOrEqualTo(50_000);
    assertThat(unpacked()).contains("a small answer", "Left out of the archive:\n  large.txt");
  }

  @Test
  void aLongLogKeepsItsStartAndItsEnd() throws IOException {
    Files.writeString(work.resolve("calls.txt"), "first\n" + "call\n".repeat(1 << 20) + "last\n");

    assertThat(write(1_000_000).leftOut().get(0)).startsWith("the middle of calls.txt");
    assertThat(unpacked()).contains("first\n", "is left out]\ncall\n", "last\n");
  }

  private CheckResult write(int maxBytes) throws IOException {
    return new CheckArchive(out.resolve("check.tar.gz"), work, maxBytes, text -> text)
        .write(RESULT);
  }

  private String unpacked() throws IOException {
    try (InputStream tar = new GZIPInputStream(Files.newInputStream(out.resolve("check.tar.gz")))) {
      return new String(tar.readAllBytes(), UTF_8);
    }
  }

  private static String noise(int lines) {
    return new SplittableRandom(1).longs(lines).mapToObj(Long::toHexString).collect(joining("\n"));
  }
}
