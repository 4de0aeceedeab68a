package dev.shakedown.results.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.results.folder.WholeFile;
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
final class Archive {
  private static final String ROOT = "shakedown-bundle/";

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final TarArchiveOutputStream tar;
  private final List<String> names = new ArrayList<>();

  Archive() throws IOException {
    tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes), UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
  }

  void add(String name, String text) throws IOException {
    add(name, text.getBytes(UTF_8), false);
  }

  void add(String name, byte[] contents, boolean executable) throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(ROOT + name);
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
    tar.close();
    WholeFile.write(file, bytes.toByteArray());
    return names;
  }
}
