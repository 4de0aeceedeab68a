package dev.shakedown.harness.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code /proc} and {@code /sys}, where any file may be missing or forbidden. */
public final class ProcFiles {
  private ProcFiles() {}

  public static Optional<String> text(String path) {
    // Files.readAllBytes would read one byte first, and a sysctl file answers only one read.
    try (InputStream input = Files.newInputStream(Path.of(path))) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      input.transferTo(bytes);
      return Optional.of(bytes.toString(UTF_8).strip());
    } catch (IOException absent) {
      return Optional.empty();
    }
  }

  /** Returns the value on the first line that starts with the key and a separator. */
  public static Optional<String> field(String path, String key) {
    Pattern line =
        Pattern.compile(
            "^" + Pattern.quote(key) + "(?:\\h*[:=]\\h*|\\h{2,})(.*)$", Pattern.MULTILINE);
    return text(path).map(line::matcher).filter(Matcher::find).map(match -> match.group(1).strip());
  }

  public static String hostName() {
    return text("/proc/sys/kernel/hostname").orElse("unknown");
  }
}
