package dev.shakedown.results.imports;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFolderTest {
  @TempDir Path folder;

  @Test
  void aFailureToWriteLeavesNothing() {
    OutputFolder.RunWriting failing =
        root -> {
          throw new IOException("No space left on device");
        };
    OutputFolder outputFolder = new OutputFolder(folder.resolve("out"), "1");
    assertThatThrownBy(() -> outputFolder.write(List.of(run("a"), failing)))
        .hasMessageContaining("No space");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aMoveThatStoppedHalfwayIsFinishedLaterAndReplacesNothing() throws IOException {
    Path inTheWay = Files.writeString(folder.resolve("b"), "mine");
    List<OutputFolder.RunWriting> runs = List.of(run("a"), run("b"), run("c"));
    assertThatThrownBy(() -> new OutputFolder(folder, "1").write(runs))
        .isInstanceOf(IOException.class);
    assertThat(inTheWay).hasContent("mine");
    assertThat(new OutputFolder(folder, "2").hasCompleteDraft()).isFalse();

    Files.delete(inTheWay);
    new OutputFolder(folder, "1").write(runs);
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("a", "b", "c");
  }

  private static OutputFolder.RunWriting run(String name) {
    return root ->
        Files.writeString(Files.createDirectories(root.resolve(name)).resolve("run.json"), name);
  }
}
