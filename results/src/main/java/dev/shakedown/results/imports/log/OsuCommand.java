package dev.shakedown.results.imports.log;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A command that starts an OSU benchmark, as {@code set -x} or a terminal shows it in a log. */
record OsuCommand(String program, String options) {
  /** The point-to-point benchmarks go up to this size unless {@code -m} is given. */
  static final long POINT_TO_POINT_DEFAULT_BYTES = 4 << 20;

  /**
   * Matches "+ mpirun -np 2 ./osu_latency -m 16:64". A line with a variable, a pipe or a
   * continuation does not match, because it may not show all of the program's options.
   */
  private static final Pattern ECHOED_COMMAND =
      Pattern.compile(
          "(?:\\+{1,9}|\\$) (?:\\S*/)?(?:mpirun|mpiexec|srun)[^$|;\\\\]{0,1000}"
              + "[ /](osu_\\w{1,40})((?: [^$|;\\\\]{0,500})?)");

  private static final Set<String> POINT_TO_POINT = Set.of("osu_latency", "osu_bw", "osu_bibw");

  /** Finds the largest size in " -m 16:64" or " --message-size=64". */
  private static final Pattern SIZE_OPTION =
      Pattern.compile(" (?:-m ?|--message-size[ =])(?:\\d{0,15}:)?(\\d{1,15})(?: |$)");

  static Optional<OsuCommand> parse(String line) {
    Matcher command = ECHOED_COMMAND.matcher(line);
    if (!command.matches()) {
      return Optional.empty();
    }
    return Optional.of(new OsuCommand(command.group(1), command.group(2)));
  }

  /**
   * Returns the largest size that the command asks for, or -1 if that is unknown. It is unknown for
   * a collective, which also stops at a memory limit that depends on the number of ranks.
   */
  long largestBytes() {
    if (!POINT_TO_POINT.contains(program)) {
      return -1;
    }
    Matcher size = SIZE_OPTION.matcher(options);
    if (size.find()) {
      return Long.parseLong(size.group(1));
    }
    return options.contains("-m") ? -1 : POINT_TO_POINT_DEFAULT_BYTES;
  }
}
