package dev.shakedown.harness.evidence;

import static java.util.Objects.requireNonNull;

import dev.shakedown.harness.process.Signal;
import dev.shakedown.results.model.Cause;
import dev.shakedown.results.model.Fault;
import dev.shakedown.results.model.Outcome;
import dev.shakedown.results.text.Formats;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The death of an MPI rank by a signal, which its launcher turns into an exit status, or a hang.
 *
 * @param who such as {@code rank 1 on n2}; this and {@code where} are empty if they are not known
 * @param inHandler whether it never died, but hung in the handler of that signal
 */
public record RankCrash(int signal, String who, String where, boolean inHandler) {
  private static final Pattern BY_OPEN_MPI =
      Pattern.compile(
          "noticed that process rank (\\d+) with PID \\d+ on node (\\S+) exited on signal"
              + " ([46789]|11)\\b");
  private static final Pattern BY_HYDRA =
      Pattern.compile("EXIT STRING: [^(]{0,40}\\(signal ([4678]|11)\\)");

  /** It may name a bystander that it has killed itself. */
  private static final Pattern HYDRAS_VICTIM =
      Pattern.compile("PID (\\d{1,9}) RUNNING AT (\\S++)(?! = EXIT CODE: 9\\b)");

  private static final Pattern BY_SRUN =
      Pattern.compile(
          "srun: error: (\\S+): task (\\d+): (Segmentation fault|Aborted|Bus error|Illegal"
              + " instruction|Floating point exception)");
  private static final Map<String, Integer> SRUNS_NAMES =
      Map.of(
          "Illegal instruction",
          4,
          "Aborted",
          6,
          "Bus error",
          7,
          "Floating point exception",
          8,
          "Segmentation fault",
          11);

  private static final Pattern LAUNCHERS_LINE =
      Pattern.compile(
          "(?m)^\\x00*(?:srun: error: |YOUR APPLICATION TERMINATED|[\\w.]{1,40} noticed that"
              + " process)");

  /** The handlers of Open MPI and of UCX, with the pid. */
  private static final Pattern BY_HANDLER =
      Pattern.compile(
          "\\[[\\w.-]+:(\\d{1,9})[ :\\d]*] (?:Signal: [^(]{0,40}\\(|Caught signal )([4678]|11)\\b");

  private static final Pattern CALL =
      Pattern.compile("(?:\\(|: | in )P?(MPI_[A-Z][a-z_]+)(?:\\+0x| \\(| /)");
  private static final Pattern HEAP =
      Pattern.compile(
          "double free or corruption[^\\n"
              + "]*|\\b(?:malloc|free|realloc|munmap_chunk|malloc_consolidate)\\(\\): [^\\n"
              + "]*|corrupted (?:size vs\\. prev_size|double-linked list)|Fatal glibc error:"
              + " malloc[^\\n"
              + "]*");
  private static final Pattern CHECKER =
      Pattern.compile(
          "(?<=== )Invalid (?:(?:write|read) of size|free)|(?<===ERROR: )AddressSanitizer:"
              + " (?!SEGV)[\\w-]+");

  /** Whether a launcher has said that a rank died of a signal. */
  public static boolean isReportedIn(String output) {
    return LAUNCHERS_LINE.matcher(output).find()
        && fromLauncher(flat(output), ProcessTreeSnapshot.NONE).isPresent();
  }

  /**
   * The crash behind a fault that was seen only of the launcher, if there is any sign of one.
   *
   * @param announced what the rank itself said
   */
  public static Optional<Fault> diagnose(
      Fault seen, Optional<RankCrash> announced, String output, ProcessTreeSnapshot snapshot) {
    String text = flat(output);
    Optional<RankCrash> crash =
        announced
            .or(snapshot::rankCrash)
            .or(() -> fromLauncher(text, snapshot))
            .or(() -> fromHandler(text, snapshot));
    Optional<String> checker = first(CHECKER, output).map(MatchResult::group);
    if (crash.isEmpty() && checker.isEmpty()) {
      return Optional.empty();
    }
    String place =
        crash
            .map(RankCrash::where)
            .filter(known -> !known.isEmpty())
            .or(() -> first(CALL, text).map(call -> call.group(1)))
            .orElse("");
    String where = place.isEmpty() ? "" : " in " + place;
    Optional<String> heap =
        first(HEAP, output).map(line -> ErrorLine.shortened(Formats.line(line.group()).strip()));
    String ending =
        crash.filter(RankCrash::inHandler).isPresent()
            ? ", then hung in its crash handler"
            : seen.outcome() == Outcome.HUNG ? ", and the job did not end" : "";
    String what =
        checker.isPresent()
            ? " damaged its heap" + where + ": \"" + checker.get() + "\""
            : " died of "
                + Signal.nameOf(crash.orElseThrow().signal)
                + where
                + ending
                + heap.map(line -> "; its heap is corrupt: \"" + line + "\"").orElse("");
    String anyone = crash.isPresent() ? "a rank" : "a process";
    return Optional.of(
        new Fault(
                Outcome.CRASHED,
                anyone + what.replaceAll("0x\\p{XDigit}{6,}", "N"),
                crash.map(RankCrash::who).filter(who -> !who.isEmpty()).orElse(anyone) + what)
            .withCause(Cause.RANK_CRASHED)
            .withRole("rank")
            .withSignal(crash.map(RankCrash::signal).orElse(0))
            .withPlace(place));
  }

  private static Optional<RankCrash> fromLauncher(String text, ProcessTreeSnapshot snapshot) {
    return first(BY_OPEN_MPI, text)
        .map(
            found ->
                new RankCrash(
                    Integer.parseInt(found.group(3)),
                    "rank " + found.group(1) + " on " + found.group(2),
                    "",
                    false))
        .or(
            () ->
                first(BY_SRUN, text)
                    .map(
                        found ->
                            new RankCrash(
                                requireNonNull(SRUNS_NAMES.get(found.group(3))),
                                "rank " + found.group(2) + " on " + found.group(1),
                                "",
                                false)))
        // Hydra takes the code of an MPI_Abort for a signal.
        .or(
            () ->
                first(BY_HYDRA, text)
                    .filter(found -> !text.contains("Abort("))
                    .map(
                        found ->
                            new RankCrash(
                                Integer.parseInt(found.group(1)),
                                hydrasVictim(text, snapshot),
                                "",
                                false)));
  }

  /** A rank's own handler knows better than Hydra. */
  private static String hydrasVictim(String text, ProcessTreeSnapshot snapshot) {
    Optional<String> own = first(BY_HANDLER, text).map(found -> found.group(1));
    return first(HYDRAS_VICTIM, text)
        .filter(victim -> own.stream().allMatch(victim.group(1)::equals))
        .map(
            victim ->
                snapshot.nameOfRank(Long.parseLong(victim.group(1))) + " on " + victim.group(2))
        .or(() -> own.map(pid -> snapshot.nameOfRank(Long.parseLong(pid))))
        .orElse("");
  }

  private static Optional<RankCrash> fromHandler(String text, ProcessTreeSnapshot snapshot) {
    return first(BY_HANDLER, text)
        .map(
            found ->
                new RankCrash(
                    Integer.parseInt(found.group(2)),
                    snapshot.nameOfRank(Long.parseLong(found.group(1))),
                    "",
                    false));
  }

  /** Open MPI 5 wraps its sentences, and puts NUL bytes among them. */
  private static String flat(String output) {
    return output.replaceAll("[\\s\\x00]+", " ");
  }

  private static Optional<MatchResult> first(Pattern pattern, String text) {
    return pattern.matcher(text).results().findFirst();
  }
}
