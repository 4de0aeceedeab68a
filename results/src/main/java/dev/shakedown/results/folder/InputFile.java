package dev.shakedown.results.folder;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * A file that a run's command needs, as it was when the run was started or resumed.
 *
 * @param checksum its size and its CRC-32C, which is quick and shows any accidental change
 */
record InputFile(Path path, Kind kind, String checksum, long size, long modifiedMs) {
  /** A larger file is compared only by its size and by one MiB at each end. */
  static final long MAX_WHOLE_SIZE = 64 << 20;

  private static final int CHUNK_BYTES = 1 << 20;

  /** What a file is to the command, which decides whether the job itself may rewrite it. */
  enum Kind {
    /** A program or script that is an argument of the command, which the job does not rewrite. */
    PROGRAM,
    /** A program that a script names, and that the script may build before it runs it. */
    NAMED_PROGRAM,
    /** Any other file, which may turn out to be the job's output. */
    DATA
  }

  static InputFile read(Path path, Kind kind) throws IOException {
    long modifiedMs = path.toFile().lastModified();
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      long size = file.length();
      CRC32C checksum = new CRC32C();
      byte[] chunk = new byte[(int) Math.min(CHUNK_BYTES, size)];
      for (long offset = 0; offset < size; offset += CHUNK_BYTES) {
        if (size > MAX_WHOLE_SIZE && offset == CHUNK_BYTES) {
          offset = size - CHUNK_BYTES;
        }
        int length = (int) Math.min(CHUNK_BYTES, size - offset);
        file.seek(offset);
        file.readFully(chunk, 0, length);
        checksum.update(chunk, 0, length);
      }
      return new InputFile(
          path, kind, size + ":" + Long.toHexString(checksum.getValue()), size, modifiedMs);
    }
  }

  boolean wasWrittenSince() {
    File file = path.toFile();
    return file.length() != size || file.lastModified() != modifiedMs;
  }
}
