package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a record file line by line, tells a torn end from damage, and knows its byte offset. */
final class LineCursor implements Closeable {
  static final String FOREIGN_HEADING = "it is not the heading that Shakedown wrote";

  private static final int MAX_LINE_LENGTH = 4 << 20;

  private final RecordFile file;
  private final Path path;
  private final InputStream input;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long offset;
  private long lineNumber;

  LineCursor(Path folder, RecordFile file) throws IOException {
    this.file = file;
    path = folder.resolve(file.fileName);
    input = Files.newInputStream(path);
  }

  void skipHeading() throws IOException {
    for (String expected : file.heading.lines().toList()) {
      if (!readHeading().equals(expected)) {
        throw damaged(FOREIGN_HEADING);
      }
    }
  }

  /** Reads one line of the heading. */
  String readHeading() throws IOException {
    String found = readLine();
    if (found == null) {
      throw damaged(FOREIGN_HEADING);
    }
    return found.replace("\uFEFF", "");
  }

  /** The next line, parsed; or null at the end. A last line that is cut short counts as the end. */
  <T> @Nullable T next(Function<String, T> parser) throws IOException {
    String text = readFilledLine();
    try {
      return text == null ? null : parser.apply(text);
    } catch (IllegalArgumentException e) {
      BadInputException damage =
          damaged(
              e instanceof NumberFormatException
                  ? "a number is malformed"
                  : String.valueOf(e.getMessage()));
      if (file.mayBeTorn(requireNonNull(text)) && readFilledLine() == null) {
        return null;
      }
      throw damage;
    }
  }

  /** Where the last line that was read ends. */
  long offset() {
    return offset;
  }

  BadInputException damaged(String why) {
    return new BadInputException(
        path
            + ", line "
            + Math.max(1, lineNumber)
            + " is damaged: "
            + why
            + "; restore the file from a copy");
  }

  private @Nullable String readFilledLine() throws IOException {
    String text = readLine();
    while (text != null && text.isBlank()) {
      text = readLine();
    }
    return text;
  }

  /** Null when no whole line is left. */
  private @Nullable String readLine() throws IOException {
    line.reset();
    while (position < limit || refill()) {
      int start = position;
      while (position < limit && buffer[position] != '\n') {
        position++;
      }
      line.write(buffer, start, position - start);
      if (line.size() > MAX_LINE_LENGTH) {
        lineNumber++;
        throw damaged("it is longer than " + Sizes.format(MAX_LINE_LENGTH));
      }
      if (position < limit) {
        position++;
        lineNumber++;
        offset += line.size() + 1;
        return line.toString(UTF_8).stripTrailing();
      }
    }
    return null;
  }

  private boolean refill() throws IOException {
    position = 0;
    limit = input.read(buffer);
    return limit > 0;
  }

  @Override
  public void close() throws IOException {
    input.close();
  }
}
