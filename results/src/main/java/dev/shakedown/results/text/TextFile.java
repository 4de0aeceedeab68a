package dev.shakedown.results.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a user's file of text: UTF-8, or what its byte-order mark says. */
public final class TextFile {
  private TextFile() {}

  /** Throws {@link BadInputException} if it cannot be read, or has more bytes than this. */
  public static String read(Path file, int largest) {
    try (InputStream input = new FileInputStream(file.toFile())) {
      return read(file.toString(), input, largest);
    } catch (IOException e) {
      throw new BadInputException("cannot read " + e.getMessage(), e);
    }
  }

  public static String read(String name, InputStream input, int largest) throws IOException {
    BOMInputStream bytes =
        BOMInputStream.builder()
            .setInputStream(input)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get();
    Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : UTF_8;
    byte[] contents = bytes.readNBytes(largest + 1);
    if (contents.length > largest) {
      throw new BadInputException(
          name + " is larger than " + Sizes.format(largest) + ", the limit for such a file");
    }
    return new String(contents, charset);
  }
}
