package dev.shakedown.harness.evidence;

import dev.shakedown.harness.process.ProcFiles;
import dev.shakedown.results.model.Quote;
import dev.shakedown.results.secret.ProcessSecrets;
import dev.shakedown.results.text.Formats;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Picks the line of a program's output that says what went wrong, and masks what varies from trial
 * to trial. The masked line becomes part of a signature, so the patterns must not change.
 */
public final class ErrorLine {
  private static final int MAX_LENGTH = 160;
  private static final int MAX_READ_LENGTH = 1000;

  /**
   * The patterns of error messages, the most specific first. A program's last line is often not the
   * cause, because runtimes print their banners after it.
   */
  private static final List<Pattern> ERROR_PATTERNS =
      Stream.of(
              "MPI_ERR_\\w+|Fatal error in"
                  + " \\w*(MPI|internal)_|CUDA_ERROR_\\w+|cudaError\\w+|(?i:cuda|nccl) error",
              "double free|corruption|(malloc|free|realloc)\\(\\): |stack smashing|ERROR:"
                  + " \\w+Sanitizer|Assertion .* failed",
              "^[\\w.$]*(Exception|Error)(:|$)|^Exception in thread|what\\(\\): |panicked"
                  + " at|^panic: ",
              "Signal: |Caught signal|exited on signal|EXIT STRING|MPI_ABORT was invoked",
              "(?i)(?<!\\b(0|no)"
                  + " )\\b(error|fatal|failed|failure|cannot|unable|refused|denied|mismatch|invalid|bad|corrupt\\w*|overflow|overrun|timed"
                  + " out)\\b(?!\\s*[=:]\\s*0\\b)")
          .map(Pattern::compile)
          .toList();

  /**
   * Healthy output can match the last pattern too, so that is tried only on this many last lines.
   */
  private static final int RECENT_LINES = 20;

  /** Open MPI says this whenever its ssh starts first, and has set its own process group. */
  private static final String HARMLESS_WARNING = "plm:rsh: Warning: setpgid(";

  /** The loader says this of Shakedown's crash handler in a 32-bit child or in a container. */
  private static final String NOT_PRELOADED =
      "libshakedown-crash.so' from LD_PRELOAD cannot be preloaded";

  private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;?]*[A-Za-z]");

  /** The digits in a library's name and in a source location tell causes apart, so they stay. */
  private static final Pattern KEPT =
      Pattern.compile(
          "\\blib[\\w+-]+\\.so[.\\d]*|\\b[\\w-]+\\.(c|cc|cpp|cu|h|hpp|f|f90|F90|py|rs|go|java):\\d+");

  /** A private-use character, which stands in for each kept text while the masks are applied. */
  private static final String STAND_IN = "\uE000";

  private static final String NAMED_HOST =
      "(?<=\\b(?:on node|on host|host:|host=|node=|hostname:) ?)[A-Za-z][\\w.-]*";

  private static final List<Map.Entry<Pattern, String>> MASKS =
      List.of(
          mask("(/var)?/tmp/\\S*|/dev/shm/\\S*|\\S*/shakedown-\\w{6}/\\S*", "TMP"),
          mask("\\[[\\w.@-]+:\\d[^]]*]|\\[\\w+@[\\w.-]+]", ""),
          mask(
              "\\b((Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(\\d+"
                  + " )?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +(?=\\d)|(?<=\\d"
                  + " )[AP]M\\b",
              ""),
          mask(
              NAMED_HOST
                  + "|\\b[\\w-]+(\\.[\\w-]+){2,}\\b(?<!Exception|Error)|\\b\\Q"
                  + ProcFiles.hostName()
                  + "\\E\\b",
              "N"),
          mask(
              "(?<![\\w:])\\p{XDigit}{0,4}(:\\p{XDigit}{0,4}){2,7}(?![\\w:])(?<=\\p{XDigit})", "N"),
          mask("(?<=[a-z]_)[a-z]*\\d+\\b", "N"),
          // Any word with a digit in it, except an identifier or an error's number.
          mask(
              "(?i)(?<![\\w-])(?<!(error|errno|code|status|signal)["
                  + " =])(?![a-z]\\w*_)[\\w-]*\\d[\\w-]*",
              "N"),
          mask("\\bN(?:[-+:.,/ ]+N\\b)+", "N"),
          mask("^\\W*N\\b[]):]* *|\\s+$|^\\s+", ""),
          mask("\\s+", " "));

  private ErrorLine() {}

  /** Returns the last of the lines that match the most specific pattern of an error. */
  public static Optional<String> findError(String output) {
    List<String> lines = lines(output);
    for (Pattern pattern : ERROR_PATTERNS) {
      boolean vague = pattern.equals(ERROR_PATTERNS.get(ERROR_PATTERNS.size() - 1));
      int oldest = vague ? Math.max(0, lines.size() - RECENT_LINES) : 0;
      for (int i = lines.size() - 1; i >= oldest; i--) {
        if (pattern.matcher(lines.get(i)).find()) {
          return Optional.of(lines.get(i));
        }
      }
    }
    return Optional.empty();
  }

  public static Optional<String> last(String output) {
    return lines(output).stream().reduce((earlier, later) -> later);
  }

  /** Returns the line without secrets, pids, addresses, host names, times and temporary paths. */
  public static String masked(String printed) {
    // A secret goes first, since it could not be recognised once a part of it is masked or cut.
    String line = ProcessSecrets.hideIn(printed);
    List<String> kept = KEPT.matcher(line).results().map(MatchResult::group).toList();
    String text = KEPT.matcher(line).replaceAll(STAND_IN);
    for (Map.Entry<Pattern, String> mask : MASKS) {
      text = mask.getKey().matcher(text).replaceAll(mask.getValue());
    }
    for (String word : kept) {
      text = text.replaceFirst(STAND_IN, Matcher.quoteReplacement(word));
    }
    return shortened(text);
  }

  public static Quote quote(String line) {
    return new Quote(masked(line), shortened(line));
  }

  /** Returns the line without secrets, cut to a length that suits a message. */
  public static String shortened(String printed) {
    String line = ProcessSecrets.hideIn(printed);
    return line.length() > MAX_LENGTH ? line.substring(0, MAX_LENGTH) + "..." : line;
  }

  /** Returns the lines that have words. Binary output is left out, because it is never the same. */
  public static List<String> lines(String output) {
    return output
        .lines()
        .map(
            line ->
                COLOUR
                    .matcher(line.substring(0, Math.min(line.length(), MAX_READ_LENGTH)))
                    .replaceAll(""))
        .filter(line -> line.chars().noneMatch(each -> each == '\uFFFD'))
        .filter(line -> !line.contains(HARMLESS_WARNING) && !line.contains(NOT_PRELOADED))
        .map(line -> Formats.line(line).strip())
        .filter(line -> line.chars().filter(Character::isLetter).count() > 2)
        .toList();
  }

  private static Map.Entry<Pattern, String> mask(String pattern, String replacement) {
    return Map.entry(Pattern.compile(pattern), replacement);
  }
}
