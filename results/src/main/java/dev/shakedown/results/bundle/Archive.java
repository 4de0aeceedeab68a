package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.results.folder.AtomicFile;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** A tar.gz of one folder, whose headers name no user. */
public final class Archive {
  private final String root;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final TarArchiveOutputStream tar;
  private final List<String> names = new ArrayList<>();

  Archive() throws IOException {
    this("shakedown-bundle");
  }

  /** Takes the name of the folder. */
  public Archive(String root) throws IOException {
    this.root = root;
    tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes), UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
  }

  void add(String name, String text) throws IOException {
    add(name, text.getBytes(UTF_8), false);
  }

  public void add(String name, byte[] contents, boolean executable) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(root + "/" + name);
    entry.setSize(contents.length);
    entry.setMode(executable ? 0100755 : 0100644);
    entry.setUserName("");
    entry.setModTime(FileTime.from(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
    tar.putArchiveEntry(entry);
    tar.write(contents);
    tar.closeArchiveEntry();
    names.add(name);
  }

  /** Returns the names of its files. */
  List<String> save(Path file) throws IOException {
    AtomicFile.write(file, finish());
    return names;
  }

  /** Returns the whole archive, to which nothing more can be added. */
  public byte[] finish() throws IOException {
    tar.close();
    return bytes.toByteArray();
  }
}
