package dev.shakedown.results.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.shakedown.results.Runs;
import dev.shakedown.results.model.RunHeader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StartOfRunTest {
  @TempDir Path folder;

  @Test
  void aFileTooLargeToReadWholeIsComparedByItsEnds() throws IOException {
    Path file = folder.resolve("large");
    try (RandomAccessFile large = new RandomAccessFile(file.toFile(), "rw")) {
      large.setLength(InputFile.MAX_WHOLE_SIZE + 12_345);
      String before = InputFile.read(file, InputFile.Kind.DATA).checksum();
      assertThat(InputFile.read(file, InputFile.Kind.DATA).checksum()).isEqualTo(before);
      large.seek(large.length() - 1);
      large.write(1);
      assertThat(InputFile.read(file, InputFile.Kind.DATA).checksum()).isNotEqualTo(before);
    }
  }

  @Test
  void aFleetMayBeReplacedOnlyUntilItHasWrittenAJob() throws IOException {
    FleetFolder fleet = new FleetFolder(folder);
    assertThat(fleet.submittedNothing()).isFalse();
    RunLock.take(Files.createDirectory(fleet.jobs())).close();
    assertThat(fleet.submittedNothing()).isTrue();
    Files.createFile(fleet.jobs().resolve("n1.sh"));
    assertThat(fleet.submittedNothing()).isFalse();
  }

  @Test
  void aRunThatWasKilledBeforeItHadAHeaderBlocksNoRetryButAUsersFileDoes() throws IOException {
    RunHeader header = new Runs().point(1, 1).header();
    Files.writeString(folder.resolve("trials.csv"), "");
    assertThatThrownBy(() -> RunWriter.create(folder, header)).hasMessageContaining("trials.csv");

    Files.createFile(folder.resolve(RunLock.FILE));
    Files.writeString(folder.resolve("metrics.csv"), RecordFile.METRICS.firstLines() + "mine\n");
    assertThatThrownBy(() -> RunWriter.create(folder, header)).hasMessageContaining("metrics.csv");
    assertThat(folder.resolve("metrics.csv")).content().endsWith("mine\n");

    Files.writeString(folder.resolve("metrics.csv"), RecordFile.METRICS.firstLines());
    RunWriter.create(folder, header).close();
    assertThat(folder.resolve("trials.csv")).hasContent(RecordFile.TRIALS.firstLines());
  }
}
