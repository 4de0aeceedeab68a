package dev.shakedown.harness.evidence;

import dev.shakedown.harness.host.HostInventory;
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

/** Picks the line of a program's output that says what went wrong, and takes out what varies. */
public final class ErrorLine {
  private static final int LONGEST = 160;
  private static final int MAX_READ_LENGTH = 1000;

  /**
   * The most telling first. Runtimes print their banners after the cause, so the last is not it.
   */
  private static final List<Pattern> CLUES =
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

  /** Only the last lines are searched for the vaguest clue, which healthy output has too. */
  private static final int RECENT_LINES = 20;

  /** Open MPI says this whenever its ssh starts first, and has set its own process group. */
  private static final String HARMLESS = "plm:rsh: Warning: setpgid(";

  /** The loader says this of Shakedown's crash handler in a 32-bit child or in a container. */
  private static final String NOT_PRELOADED =
      "libshakedown-crash.so' from LD_PRELOAD cannot be preloaded";

  private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;?]*[A-Za-z]");

  /** A library's name and a place in a source file have digits that tell causes apart. */
  private static final Pattern KEPT =
      Pattern.compile(
          "\\blib[\\w+-]+\\.so[.\\d]*|\\b[\\w-]+\\.(c|cc|cpp|cu|h|hpp|f|f90|F90|py|rs|go|java):\\d+");

  /** Stands in for one of those meanwhile. It is a private-use character, and no word. */
  private static final String HELD = "\uE000";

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
                  + HostInventory.hostName()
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

  public static Optional<String> likeAnError(String output) {
    List<String> lines = lines(output);
    for (Pattern clue : CLUES) {
      int oldest =
          clue.equals(CLUES.get(CLUES.size() - 1)) ? Math.max(0, lines.size() - RECENT_LINES) : 0;
      for (int i = lines.size() - 1; i >= oldest; i--) {
        if (clue.matcher(lines.get(i)).find()) {
          return Optional.of(lines.get(i));
        }
      }
    }
    return Optional.empty();
  }

  public static Optional<String> last(String output) {
    return lines(output).stream().reduce((earlier, later) -> later);
  }

  /** Free of secrets, pids, addresses, host names, times and temporary paths. */
  public static String masked(String printed) {
    // A secret goes first, since it could not be recognised once a part of it is masked or cut.
    String line = ProcessSecrets.hideIn(printed);
    List<String> kept = KEPT.matcher(line).results().map(MatchResult::group).toList();
    String text = KEPT.matcher(line).replaceAll(HELD);
    for (Map.Entry<Pattern, String> mask : MASKS) {
      text = mask.getKey().matcher(text).replaceAll(mask.getValue());
    }
    for (String word : kept) {
      text = text.replaceFirst(HELD, Matcher.quoteReplacement(word));
    }
    return shortened(text);
  }

  public static Quote quote(String line) {
    return new Quote(masked(line), shortened(line));
  }

  public static String shortened(String printed) {
    String line = ProcessSecrets.hideIn(printed);
    return line.length() > LONGEST ? line.substring(0, LONGEST) + "..." : line;
  }

  /** Those that have words. Binary output has none that would be the same twice. */
  public static List<String> lines(String output) {
    return output
        .lines()
        .map(
            line ->
                COLOUR
                    .matcher(line.substring(0, Math.min(line.length(), MAX_READ_LENGTH)))
                    .replaceAll(""))
        .filter(line -> line.chars().noneMatch(each -> each == '\uFFFD'))
        .filter(line -> !line.contains(HARMLESS) && !line.contains(NOT_PRELOADED))
        .map(line -> Formats.line(line).strip())
        .filter(line -> line.chars().filter(Character::isLetter).count() > 2)
        .toList();
  }

  private static Map.Entry<Pattern, String> mask(String pattern, String replacement) {
    return Map.entry(Pattern.compile(pattern), replacement);
  }
}
