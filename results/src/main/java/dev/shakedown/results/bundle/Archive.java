package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Builds a tar.gz of one folder in memory. Its headers do not name the user. */
public final class Archive {
  private final String folder;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final TarArchiveOutputStream tar;
  private final List<String> fileNames = new ArrayList<>();

  public Archive(String folder) throws IOException {
    this.folder = folder;
    tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes), UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
  }

  void add(String name, String text) throws IOException {
    add(name, text.getBytes(UTF_8), false);
  }

  public void add(String name, byte[] contents, boolean executable) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(folder + "/" + name);
    entry.setSize(contents.length);
    entry.setMode(executable ? 0100755 : 0100644);
    entry.setUserName("");
    entry.setModTime(FileTime.from(Instant.now().truncatedTo(ChronoUnit.SECONDS)));
    tar.putArchiveEntry(entry);
    tar.write(contents);
    tar.closeArchiveEntry();
    fileNames.add(name);
  }

  List<String> fileNames() {
    return fileNames;
  }

  /** Returns the archive's bytes. Nothing can be added afterwards. */
  public byte[] finish() throws IOException {
    tar.close();
    return bytes.toByteArray();
  }
}
