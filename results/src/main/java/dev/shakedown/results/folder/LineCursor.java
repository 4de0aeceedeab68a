package dev.shakedown.results.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Sizes;
import dev.shakedown.results.text.TextFile;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a record file line by line, and keeps its byte offset. It tells a torn end, which a crash
 * leaves, from damage.
 */
final class LineCursor implements Closeable {
  private static final int MAX_LINE_BYTES = 4 << 20;

  private final Path path;
  private final InputStream input;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long offset;
  private long lineNumber;

  LineCursor(Path path) throws IOException {
    this.path = path;
    input = Files.newInputStream(path);
  }

  /** Reads the first line of a CSV file, and returns the columns that the file really has. */
  Heading readHeading(Heading expected) throws IOException {
    try {
      return expected.parseHeading(readHeadingLine());
    } catch (IllegalArgumentException e) {
      throw damaged(e);
    }
  }

  /** Reads one line of a heading, without the mark that a Windows editor may have put before it. */
  String readHeadingLine() throws IOException {
    String text = readLine();
    if (text == null) {
      throw damaged("its heading is missing or cut short");
    }
    return TextFile.withoutInvisibleCharacters(text);
  }

  /** Parses the next line, or returns null at the end. A last line that does not parse is torn. */
  <T> @Nullable T next(Function<String, T> parser) throws IOException {
    return next(parser, lastLine -> true);
  }

  /**
   * Parses the next line, or returns null at the end.
   *
   * @param parser throws {@link IllegalArgumentException} for a malformed line
   * @param mayBeTorn whether a malformed last line counts as the end, and not as damage
   */
  <T> @Nullable T next(Function<String, T> parser, Predicate<String> mayBeTorn) throws IOException {
    String text = nextLine();
    if (text == null) {
      return null;
    }
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      BadInputException damage = damaged(e);
      if (mayBeTorn.test(text) && nextLine() == null) {
        return null;
      }
      throw damage;
    }
  }

  /** Returns the next line that is not blank, or null if no complete line is left. */
  @Nullable String nextLine() throws IOException {
    String text = readLine();
    while (text != null && text.isBlank()) {
      text = readLine();
    }
    return text;
  }

  /** Returns where the last line that was read ends. */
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

  private BadInputException damaged(IllegalArgumentException cause) {
    return damaged(
        cause instanceof NumberFormatException
            ? "a number is malformed"
            : String.valueOf(cause.getMessage()));
  }

  private @Nullable String readLine() throws IOException {
    line.reset();
    while (position < limit || refill()) {
      int start = position;
      while (position < limit && buffer[position] != '\n') {
        position++;
      }
      line.write(buffer, start, position - start);
      if (line.size() > MAX_LINE_BYTES) {
        lineNumber++;
        throw damaged("it is longer than " + Sizes.format(MAX_LINE_BYTES));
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
