package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Prepares a file of an earlier run for the rows that a resumed run will append. */
final class AppendableFile {
  private AppendableFile() {}

  /** Cuts off all that follows the given length, and returns how many bytes that was. */
  static long truncate(Path file, long length) throws IOException {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      long cutBytes = channel.size() - length;
      channel.truncate(length);
      return cutBytes;
    }
  }

  /**
   * Gives a CSV file an empty column for each expected one that it lacks, and returns the columns
   * that it then has. Unknown columns stay. The file is replaced in one step, so a kill loses
   * nothing.
   */
  static Heading addMissingColumns(Path file, Heading expected) throws IOException {
    try (LineCursor rows = new LineCursor(file)) {
      Heading found = rows.readHeading(expected);
      Heading complete = found.withColumnsOf(expected);
      if (complete.size() > found.size()) {
        String emptyCells = ",".repeat(complete.size() - found.size());
        AtomicFile.write(
            file,
            output -> {
              output.write(complete.line().getBytes(UTF_8));
              String row;
              while ((row = rows.nextLine()) != null) {
                output.write((row + emptyCells + "\n").getBytes(UTF_8));
              }
            });
      }
      return complete;
    }
  }
}
