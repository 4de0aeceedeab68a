package dev.shakedown.results.folder;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.shakedown.results.text.FileErrors;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Removes a folder and all that it holds, without following a link or entering a mount.
 *
 * <p>A bind mount of the same file system has the same device number as the folder around it. But
 * Linux refuses to remove any mount point as "busy", before it looks at what is inside. So a folder
 * is entered only after Linux has refused it as "not empty". {@code common/tree.h} does the same.
 */
public final class FolderTree {
  private static final Set<PosixFilePermission> OWNER_PERMISSIONS =
      Set.of(
          PosixFilePermission.OWNER_READ,
          PosixFilePermission.OWNER_WRITE,
          PosixFilePermission.OWNER_EXECUTE);

  /** A mount point, or anything else that could not be removed. */
  public record Leftover(Path path, IOException cause) {
    public String explain() {
      return "left "
          + path
          + " in place, because something is mounted there or it cannot be removed ("
          + FileErrors.explain(cause).replace(path + ": ", "")
          + ")";
    }
  }

  private FolderTree() {}

  /** Removes all that it can. The list leaves out the folders that only hold what stayed. */
  public static List<Leftover> remove(Path top) {
    List<Leftover> left = new ArrayList<>();
    remove(top, left);
    return left;
  }

  /** Removes all that it can, and then throws if anything stayed. */
  public static void removeOrThrow(Path top) throws IOException {
    List<Leftover> left = remove(top);
    if (!left.isEmpty()) {
      throw new IOException(left.get(0).explain(), left.get(0).cause());
    }
  }

  private static void remove(Path path, List<Leftover> left) {
    try {
      if (!removeUnlessItHasContents(path)) {
        int before = left.size();
        removeContents(path, left);
        if (left.size() == before) {
          Files.delete(path);
        }
      }
    } catch (NoSuchFileException alreadyGone) {
      return;
    } catch (IOException e) {
      left.add(new Leftover(path, e));
    }
  }

  private static boolean removeUnlessItHasContents(Path path) throws IOException {
    try {
      Files.delete(path);
      return true;
    } catch (DirectoryNotEmptyException notEmpty) {
      return false;
    }
  }

  private static void removeContents(Path folder, List<Leftover> left) throws IOException {
    if (!Files.getPosixFilePermissions(folder, NOFOLLOW_LINKS).containsAll(OWNER_PERMISSIONS)) {
      Files.setPosixFilePermissions(folder, OWNER_PERMISSIONS);
    }
    // The folder is closed before the next is opened, so a deep tree needs only one descriptor.
    List<Path> entries = new ArrayList<>();
    try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder)) {
      listing.forEach(entries::add);
    } catch (DirectoryIteratorException e) {
      throw new IOException(folder + ": cannot list it", e);
    }
    entries.forEach(entry -> remove(entry, left));
  }
}
