package dev.shakedown.results.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a user's text file as UTF-8, or in the encoding that its byte-order mark names. */
public final class TextFile {
  private static final Pattern INVISIBLE = Pattern.compile("[\\uFEFF\\u200B\\x1A]");
  private static final Pattern NO_BREAK_SPACE = Pattern.compile("[\\u00A0\\u202F]");

  private TextFile() {}

  /**
   * Removes what editors, web pages and spreadsheets add unseen: byte-order marks, zero-width
   * spaces and the DOS end-of-file mark. A no-break space becomes a space.
   */
  public static String withoutInvisibleCharacters(String text) {
    return NO_BREAK_SPACE.matcher(INVISIBLE.matcher(text).replaceAll("")).replaceAll(" ");
  }

  /** Reads a file without those characters. A suite keeps them, since its strings are exact. */
  public static String readVisible(Path file, int maxBytes) {
    return withoutInvisibleCharacters(read(file, maxBytes));
  }

  /** Throws {@link BadInputException} if the file cannot be read or is too large. */
  public static String read(Path file, int maxBytes) {
    try (InputStream input = new FileInputStream(file.toFile())) {
      return read(file.toString(), input, maxBytes);
    } catch (IOException e) {
      throw new BadInputException("cannot read " + e.getMessage(), e);
    }
  }

  public static String read(String name, InputStream input, int maxBytes) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(input)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : UTF_8;
    byte[] contents = bytes.readNBytes(maxBytes + 1);
    if (contents.length > maxBytes) {
      throw new BadInputException(
          name + " is larger than " + Sizes.format(maxBytes) + ", the limit for such a file");
    }
    return new String(contents, charset);
  }
}
