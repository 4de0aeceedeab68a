package dev.shakedown.results.imports;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.folder.RunLock;
import dev.shakedown.results.folder.RunWriter;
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

/**
 * The folder of an import's {@code --out}. The runs are written in a hidden draft on the same file
 * system, and moved only when all are whole. A draft that a killed import leaves has a name that
 * the same import finds again.
 */
final class OutputFolder {
  private static final String DRAFT = ".shakedown-import-";
  private static final Set<String> RUN_FILES =
      Set.of(RunFolder.HEADER_FILE, "trials.csv", "metrics.csv", "latency.hlog");

  private final Path folder;
  private final Path draft;
  private final Path writing;
  private final Path whole;

  /** It is fair, so that a signal gets its turn between two runs. */
  private final ReentrantLock turn = new ReentrantLock(true);

  /** Writes one run under the folder that stands in for the destination. */
  interface Part {
    void writeUnder(Path root) throws IOException;
  }

  private interface Step {
    void run() throws IOException;
  }

  /** The fingerprint is the same for imports that would write the same. */
  OutputFolder(Path folder, String fingerprint) {
    this.folder = folder;
    Path parent = folder.toAbsolutePath().getParent();
    // A folder that exists may be a mount, or the only place where the user may write.
    Path home = parent == null || Files.exists(folder, NOFOLLOW_LINKS) ? folder : parent;
    this.draft = home.resolve(DRAFT + fingerprint);
    this.writing = draft.resolve("writing");
    this.whole = draft.resolve("whole");
  }

  boolean isEmpty() throws IOException {
    return !Files.isDirectory(folder)
        || entriesOf(folder).stream().allMatch(entry -> nameOf(entry).startsWith(DRAFT));
  }

  /** Whether the same import was killed as it moved its runs, so that some may be in place. */
  boolean wasBeingFilled() {
    return Files.isDirectory(whole, NOFOLLOW_LINKS);
  }

  void fill(List<Part> parts) throws IOException {
    RunWriter.makeFolder(draft);
    RunLock lock = RunLock.take(draft);
    Thread onSignal = new Thread(this::stopForGood);
    Runtime.getRuntime().addShutdownHook(onSignal);
    try (lock) {
      if (!wasBeingFilled()) {
        inTurn(() -> deleteRuns(writing));
        for (Part part : parts) {
          inTurn(() -> part.writeUnder(writing));
        }
      }
      inTurn(this::moveIntoPlace);
    } finally {
      inTurn(this::deleteDraft);
      try {
        Runtime.getRuntime().removeShutdownHook(onSignal);
      } catch (IllegalStateException alreadyEnding) {
        // The hook finds nothing left to delete.
      }
    }
  }

  /** It keeps the turn, so that nothing more is written before the JVM ends. */
  private void stopForGood() {
    turn.lock();
    try {
      deleteDraft();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void inTurn(Step step) throws IOException {
    turn.lock();
    try {
      step.run();
    } finally {
      turn.unlock();
    }
  }

  private void moveIntoPlace() throws IOException {
    if (!wasBeingFilled()) {
      Files.move(writing, whole, StandardCopyOption.ATOMIC_MOVE);
    }
    if (!Files.exists(folder, NOFOLLOW_LINKS) && whole.toFile().renameTo(folder.toFile())) {
      return;
    }
    // A run's header goes last, so that the run does not open before it is whole.
    Comparator<Path> headerLast =
        Comparator.comparing(entry -> nameOf(entry).equals(RunFolder.HEADER_FILE));
    for (Path entry : entriesOf(whole).stream().sorted(headerLast).toList()) {
      Files.move(entry, folder.resolve(nameOf(entry)));
    }
    Files.delete(whole);
  }

  /** A draft whose runs have only partly been moved stays, for the next try to finish. */
  private void deleteDraft() throws IOException {
    if (Files.isDirectory(draft, NOFOLLOW_LINKS) && !wasBeingFilled()) {
      deleteRuns(writing);
      Files.deleteIfExists(draft.resolve(RunLock.FILE));
      draft.toFile().delete(); // NFS may still hold the lock's file under another name
    }
  }

  /** It deletes only files that an import writes, and goes no deeper than an import does. */
  private static void deleteRuns(Path root) throws IOException {
    if (!Files.isDirectory(root, NOFOLLOW_LINKS)) {
      return;
    }
    for (Path entry : entriesOf(root)) {
      if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
        deleteRun(entry);
      }
    }
    deleteRun(root);
  }

  private static void deleteRun(Path run) throws IOException {
    for (String name : RUN_FILES) {
      Files.deleteIfExists(run.resolve(name));
    }
    Files.delete(run);
  }

  private static List<Path> entriesOf(Path place) throws IOException {
    try (Stream<Path> entries = Files.list(place)) {
      return entries.sorted().toList();
    }
  }

  private static String nameOf(Path entry) {
    return String.valueOf(entry.getFileName());
  }
}
