package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Recognises the files of a run that was killed, or met a full disk, before it had a header. */
final class UnstartedRun {
  private UnstartedRun() {}

  /**
   * Returns the files that are beside a run's lock and hold only the start of their heading. Any
   * other file of the same name is the user's.
   */
  static List<Path> filesIn(Path folder) {
    List<Path> files = new ArrayList<>();
    if (Files.exists(folder.resolve(RunLock.FILE))
        && !Files.exists(folder.resolve(RunFolder.HEADER_FILE), LinkOption.NOFOLLOW_LINKS)) {
      for (RecordFile kind : RecordFile.values()) {
        Path file = kind.in(folder);
        if (holdsOnlyStartOf(kind.firstLines(), file)) {
          files.add(file);
        }
      }
    }
    return files;
  }

  private static boolean holdsOnlyStartOf(String heading, Path file) {
    try {
      return Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
          && Files.size(file) <= heading.length()
          && heading.startsWith(new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException unreadable) {
      return false;
    }
  }
}
