package dev.shakedown.results.folder;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/**
 * A file that a run's command needs, as it was when a sitting began.
 *
 * @param checksum its size and its CRC-32C, which is quick and shows any edit that is no forgery
 * @param modified its time of modification, in milliseconds
 */
record InputFile(Path path, Kind kind, String checksum, long size, long modified) {
  /** Of a larger file, only the size and a MiB at each end are read. */
  static final long MAX_WHOLE_SIZE = 64 << 20;

  private static final int PIECE = 1 << 20;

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
    long modified = path.toFile().lastModified();
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      long size = file.length();
      CRC32C checksum = new CRC32C();
      byte[] piece = new byte[(int) Math.min(PIECE, size)];
      for (long done = 0; done < size; done += PIECE) {
        if (size > MAX_WHOLE_SIZE && done == PIECE) {
          done = size - PIECE;
        }
        int length = (int) Math.min(PIECE, size - done);
        file.seek(done);
        file.readFully(piece, 0, length);
        checksum.update(piece, 0, length);
      }
      return new InputFile(
          path, kind, size + ":" + Long.toHexString(checksum.getValue()), size, modified);
    }
  }

  boolean wasWrittenSince() {
    File file = path.toFile();
    return file.length() != size || file.lastModified() != modified;
  }
}
