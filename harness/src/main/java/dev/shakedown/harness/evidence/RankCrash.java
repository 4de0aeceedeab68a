package dev.shakedown.harness.evidence;

import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.model.Signals;
import dev.shakedown.results.text.Formats;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The death of an MPI rank by a signal, which its launcher turns into an exit status or a hang.
 *
 * @param rank such as {@code rank 1 on n2}; empty if it is not known
 * @param place the call or the functions that it crashed in; empty if that is not known
 * @param inHandler whether it never died, but hung in the handler of that signal
 */
public record RankCrash(int signal, String rank, String place, boolean inHandler) {
  /** An MPI call in a printed backtrace. */
  private static final Pattern MPI_CALL =
      Pattern.compile("(?:\\(|: | in )P?(MPI_[A-Z][a-z_]+)(?:\\+0x| \\(| /)");

  /** glibc's messages about a corrupt heap. */
  private static final Pattern HEAP_ERROR =
      Pattern.compile(
          "double free or corruption[^\\n"
              + "]*|\\b(?:malloc|free|realloc|munmap_chunk|malloc_consolidate)\\(\\): [^\\n"
              + "]*|corrupted (?:size vs\\. prev_size|double-linked list)|Fatal glibc error:"
              + " malloc[^\\n"
              + "]*");

  /** The errors that Valgrind and AddressSanitizer report. */
  private static final Pattern CHECKER_ERROR =
      Pattern.compile(
          "(?<=== )Invalid (?:(?:write|read) of size|free)|(?<===ERROR: )AddressSanitizer:"
              + " (?!SEGV)[\\w-]+");

  /** Returns whether a launcher has said that a rank died of a signal. */
  public static boolean isReportedIn(String output) {
    return RankCrashMessages.hasLauncherLine(output)
        && new RankCrashMessages(output, ProcessTreeSnapshot.NONE).fromLauncher().isPresent();
  }

  /**
   * Returns the crash of a rank that explains a launcher's fault, if there is any sign of one.
   *
   * @param announced the crash that a rank reported in a status line
   */
  public static Optional<Fault> diagnose(
      Fault ofLauncher,
      Optional<RankCrash> announced,
      String output,
      ProcessTreeSnapshot snapshot) {
    RankCrashMessages messages = new RankCrashMessages(output, snapshot);
    Optional<RankCrash> found =
        announced.or(snapshot::rankCrash).or(messages::fromLauncher).or(messages::fromHandler);
    Matcher checker = CHECKER_ERROR.matcher(output);
    boolean checkerFoundError = checker.find();
    if (found.isEmpty() && !checkerFoundError) {
      return Optional.empty();
    }

    RankCrash crash = found.orElse(new RankCrash(0, "", "", false));
    String place = crash.place.isEmpty() ? callInBacktrace(output) : crash.place;
    String inPlace = place.isEmpty() ? "" : " in " + place;
    String what;
    if (checkerFoundError) {
      what = " damaged its heap" + inPlace + ": \"" + checker.group() + "\"";
    } else {
      what =
          " died of "
              + Signals.nameOf(crash.signal)
              + inPlace
              + crash.sequel(ofLauncher)
              + heapError(output);
    }
    String anyone = found.isPresent() ? "a rank" : "a process";
    String signature = anyone + what.replaceAll("0x\\p{XDigit}{6,}", "N");
    String detail = (crash.rank.isEmpty() ? anyone : crash.rank) + what;
    return Optional.of(
        new Fault(Outcome.CRASHED, signature, detail)
            .withCause(Cause.RANK_CRASHED)
            .withRole("rank")
            .withSignal(crash.signal)
            .withPlace(place));
  }

  /** Says how the job went on after the crash, if it hung. */
  private String sequel(Fault ofLauncher) {
    if (inHandler) {
      return ", then hung in its crash handler";
    }
    return ofLauncher.outcome() == Outcome.HUNG ? ", and the job did not end" : "";
  }

  private static String callInBacktrace(String output) {
    Matcher call = MPI_CALL.matcher(RankCrashMessages.unwrapped(output));
    return call.find() ? call.group(1) : "";
  }

  private static String heapError(String output) {
    Matcher error = HEAP_ERROR.matcher(output);
    if (!error.find()) {
      return "";
    }
    return "; its heap is corrupt: \""
        + ErrorLine.shortened(Formats.line(error.group()).strip())
        + "\"";
  }
}
