package dev.shakedown.results.imports;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.shakedown.results.folder.FinishedRunWriter;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunLock;
import dev.shakedown.results.folder.RunWriter;
import dev.shakedown.results.text.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;

/**
 * Writes an import's runs to its {@code --out} folder, either all of them or none. The runs go to a
 * hidden draft folder on the same file system, and are moved when all are complete. If the import
 * is killed, the same command finds that draft again by its name.
 */
final class OutputFolder {
  private static final String DRAFT_PREFIX = ".shakedown-import-";

  private final Path folder;
  private final Path draft;

  /** The runs are written here. Renaming it to {@link #complete} marks that all are written. */
  private final Path writing;

  private final Path complete;

  /** The lock is fair, so that the shutdown hook gets it between two runs. */
  private final ReentrantLock diskLock = new ReentrantLock(true);

  /** Writes one run below a root, which is later moved to the output folder. */
  interface RunWriting {
    void writeUnder(Path root) throws IOException;
  }

  /** The fingerprint must be the same for any two imports that would write the same runs. */
  OutputFolder(Path folder, String fingerprint) {
    this.folder = folder;
    Path parent = folder.toAbsolutePath().getParent();
    // A folder that exists may be a mount point, or the only place where the user may write.
    Path draftParent = parent == null || Files.exists(folder, NOFOLLOW_LINKS) ? folder : parent;
    this.draft = draftParent.resolve(DRAFT_PREFIX + fingerprint);
    this.writing = draft.resolve("writing");
    this.complete = draft.resolve("whole");
  }

  /** Checks that the folder can itself become a run. */
  void requireEmpty() throws IOException {
    if (hasCompleteDraft() || !Files.isDirectory(folder)) {
      return;
    }
    if (!entriesOf(folder).stream().allMatch(entry -> nameOf(entry).startsWith(DRAFT_PREFIX))) {
      throw new BadInputException(folder + " is not empty; choose another --out");
    }
  }

  /** Checks that runs with these names can be put inside the folder. */
  void requireRoomFor(Set<String> runNames) {
    if (hasCompleteDraft()) {
      return;
    }
    if (Files.exists(folder.resolve(RunFolder.HEADER_FILE))) {
      throw new BadInputException(
          folder + " is a run folder, so it cannot hold other runs; choose another --out");
    }
    for (String name : runNames) {
      if (Files.exists(folder.resolve(name), NOFOLLOW_LINKS)) {
        throw new BadInputException(folder.resolve(name) + " already exists; choose another --out");
      }
    }
  }

  /** Returns whether all the runs are written. Some may have been moved into place already. */
  boolean hasCompleteDraft() {
    return Files.isDirectory(complete, NOFOLLOW_LINKS);
  }

  void write(List<RunWriting> runs) throws IOException {
    RunWriter.makeFolder(draft);
    RunLock draftLock = RunLock.take(draft);
    Thread shutdownHook = new Thread(this::cleanUpAtShutdown);
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    try (draftLock) {
      if (!hasCompleteDraft()) {
        withDiskLock(() -> deleteRuns(writing));
        for (RunWriting run : runs) {
          withDiskLock(() -> run.writeUnder(writing));
        }
      }
      withDiskLock(this::moveIntoPlace);
    } finally {
      withDiskLock(this::deleteDraft);
      try {
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
      } catch (IllegalStateException alreadyShuttingDown) {
        // The hook will find nothing left to delete.
      }
    }
  }

  /** The lock is never released, so that nothing more is written before the JVM ends. */
  private void cleanUpAtShutdown() {
    diskLock.lock();
    try {
      deleteDraft();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void withDiskLock(IORunnable step) throws IOException {
    diskLock.lock();
    try {
      step.run();
    } finally {
      diskLock.unlock();
    }
  }

  private void moveIntoPlace() throws IOException {
    if (!hasCompleteDraft()) {
      Files.move(writing, complete, StandardCopyOption.ATOMIC_MOVE);
    }
    if (!Files.exists(folder, NOFOLLOW_LINKS) && complete.toFile().renameTo(folder.toFile())) {
      return;
    }
    // A run's header is moved last, so that nobody opens the run before it is complete.
    Comparator<Path> headerLast =
        Comparator.comparing(entry -> nameOf(entry).equals(RunFolder.HEADER_FILE));
    for (Path entry : entriesOf(complete).stream().sorted(headerLast).toList()) {
      Files.move(entry, folder.resolve(nameOf(entry)));
    }
    Files.delete(complete);
  }

  /** A complete draft is kept, so that the next attempt can finish moving its runs. */
  private void deleteDraft() throws IOException {
    if (Files.isDirectory(draft, NOFOLLOW_LINKS) && !hasCompleteDraft()) {
      deleteRuns(writing);
      Files.deleteIfExists(draft.resolve(RunLock.FILE));
      draft.toFile().delete(); // This may fail, as NFS keeps an open lock file under another name.
    }
  }

  /** Deletes only the files that an import writes, and goes no deeper than an import does. */
  private static void deleteRuns(Path root) throws IOException {
    if (!Files.isDirectory(root, NOFOLLOW_LINKS)) {
      return;
    }
    for (Path entry : entriesOf(root)) {
      if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
        FinishedRunWriter.delete(entry);
      }
    }
    FinishedRunWriter.delete(root);
  }

  private static List<Path> entriesOf(Path directory) throws IOException {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    }
  }

  private static String nameOf(Path entry) {
    return String.valueOf(entry.getFileName());
  }
}
