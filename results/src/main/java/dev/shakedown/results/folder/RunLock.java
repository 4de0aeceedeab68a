package dev.shakedown.results.folder;

import dev.shakedown.results.text.BadInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Marks a run as in progress. The kernel drops the mark when the process dies, however it dies. */
public final class RunLock implements Closeable {
  public static final String FILE = ".lock";

  /** Closing any descriptor of a file drops this process's lock, so it must not probe its own. */
  private static final Set<Path> HELD_HERE = ConcurrentHashMap.newKeySet();

  private final Path folder;
  private final FileChannel channel;

  private RunLock(Path folder, FileChannel channel) {
    this.folder = folder;
    this.channel = channel;
  }

  /** Throws {@link BadInputException} if the lock is already held. */
  public static RunLock take(Path folder) throws IOException {
    Path real = folder.toRealPath();
    if (!HELD_HERE.contains(real)) {
      FileChannel channel =
          FileChannel.open(real.resolve(FILE), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock(channel, false)) {
        HELD_HERE.add(real);
        return new RunLock(real, channel);
      }
      channel.close();
    }
    throw new BadInputException(
        "the run in " + folder + " is still going; wait for it, or stop it first");
  }

  static boolean isHeld(Path folder) {
    try {
      if (HELD_HERE.contains(folder.toRealPath())) {
        return true;
      }
      try (FileChannel channel = FileChannel.open(folder.resolve(FILE))) {
        return !lock(channel, true);
      }
    } catch (IOException noLockFile) {
      return false;
    }
  }

  private static boolean lock(FileChannel channel, boolean shared) {
    try {
      return channel.tryLock(0, Long.MAX_VALUE, shared) != null;
    } catch (IOException unsupported) {
      return true; // Lustre and NFS are often mounted without locks, and runs must work there.
    }
  }

  @Override
  public void close() throws IOException {
    HELD_HERE.remove(folder);
    channel.close();
  }
}
