package dev.shakedown.results.imports.log;

import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A command that starts one of OSU's programs, as {@code set -x} or a terminal shows it. */
record OsuCommand(String program, String options) {
  /** Where the point-to-point programs end unless {@code -m} is given. */
  static final long POINT_TO_POINT_END_BYTES = 4 << 20;

  /** A line with a variable, a pipe or a continuation does not show all that the program got. */
  private static final Pattern ECHOED =
      Pattern.compile(
          "(?:\\+{1,9}|\\$) (?:\\S*/)?(?:mpirun|mpiexec|srun)[^$|;\\\\]{0,1000}"
              + "[ /](osu_\\w{1,40})((?: [^$|;\\\\]{0,500})?)");

  private static final Pattern POINT_TO_POINT = Pattern.compile("osu_(?:latency|bw|bibw)");
  private static final Pattern SIZES =
      Pattern.compile(" (?:-m ?|--message-size[ =])(?:\\d{0,15}:)?(\\d{1,15})(?: |$)");

  /** Null if the line is no such command. */
  static @Nullable OsuCommand in(LogLine line) {
    Matcher found = ECHOED.matcher(line.text());
    return found.matches() ? new OsuCommand(found.group(1), found.group(2)) : null;
  }

  /**
   * The largest size that it asks for. It is empty for a collective, which also stops at a limit on
   * memory that depends on the number of ranks.
   */
  OptionalLong largestBytes() {
    if (!POINT_TO_POINT.matcher(program).matches()) {
      return OptionalLong.empty();
    }
    Matcher sizes = SIZES.matcher(options);
    if (sizes.find()) {
      return OptionalLong.of(Long.parseLong(sizes.group(1)));
    }
    boolean mayLimitSizes = options.contains("-m");
    return mayLimitSizes ? OptionalLong.empty() : OptionalLong.of(POINT_TO_POINT_END_BYTES);
  }
}
