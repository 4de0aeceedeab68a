package dev.shakedown.harness.evidence;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the messages by which MPI launchers and signal handlers report that a rank has crashed. */
final class RankCrashMessages {
  private static final Pattern BY_OPEN_MPI =
      Pattern.compile(
          "noticed that process rank (\\d+) with PID \\d+ on node (\\S+) exited on signal"
              + " ([46789]|11)\\b");
  private static final Pattern BY_HYDRA =
      Pattern.compile("EXIT STRING: [^(]{0,40}\\(signal ([4678]|11)\\)");

  /** Hydra may name a rank that it has killed itself, which then has exit code 9. */
  private static final Pattern HYDRA_PROCESS =
      Pattern.compile("PID (\\d{1,9}) RUNNING AT (\\S++)(?! = EXIT CODE: 9\\b)");

  private static final Pattern BY_SRUN =
      Pattern.compile(
          "srun: error: (\\S+): task (\\d+): (Segmentation fault|Aborted|Bus error|Illegal"
              + " instruction|Floating point exception)");
  private static final Map<String, Integer> SRUN_SIGNALS =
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

  private static final Pattern LAUNCHER_LINE =
      Pattern.compile(
          "(?m)^\\x00*(?:srun: error: |YOUR APPLICATION TERMINATED|[\\w.]{1,40} noticed that"
              + " process)");

  /**
   * Matches what the signal handlers of Open MPI and of UCX print. The groups are the pid and the
   * signal.
   */
  private static final Pattern BY_HANDLER =
      Pattern.compile(
          "\\[[\\w.-]+:(\\d{1,9})[ :\\d]*] (?:Signal: [^(]{0,40}\\(|Caught signal )([4678]|11)\\b");

  private final String text;
  private final ProcessTreeSnapshot snapshot;

  /** The snapshot tells which rank had which pid. */
  RankCrashMessages(String output, ProcessTreeSnapshot snapshot) {
    this.text = unwrapped(output);
    this.snapshot = snapshot;
  }

  /** Open MPI 5 wraps its sentences, and puts NUL bytes among them. */
  static String unwrapped(String output) {
    return output.replaceAll("[\\s\\x00]+", " ");
  }

  /** Returns whether a line of the output starts as a launcher's report does. */
  static boolean hasLauncherLine(String output) {
    return LAUNCHER_LINE.matcher(output).find();
  }

  Optional<RankCrash> fromLauncher() {
    Matcher openMpi = BY_OPEN_MPI.matcher(text);
    if (openMpi.find()) {
      return crash(
          Integer.parseInt(openMpi.group(3)),
          "rank " + openMpi.group(1) + " on " + openMpi.group(2));
    }
    Matcher srun = BY_SRUN.matcher(text);
    if (srun.find()) {
      return crash(
          requireNonNull(SRUN_SIGNALS.get(srun.group(3))),
          "rank " + srun.group(2) + " on " + srun.group(1));
    }
    Matcher hydra = BY_HYDRA.matcher(text);
    // Hydra takes the error code of an MPI_Abort for a signal.
    if (hydra.find() && !text.contains("Abort(")) {
      return crash(Integer.parseInt(hydra.group(1)), rankNamedByHydra());
    }
    return Optional.empty();
  }

  Optional<RankCrash> fromHandler() {
    Matcher handler = BY_HANDLER.matcher(text);
    if (!handler.find()) {
      return Optional.empty();
    }
    return crash(Integer.parseInt(handler.group(2)), nameOfRank(handler.group(1)));
  }

  /** Where Hydra and a rank's own handler name different processes, the handler is right. */
  private String rankNamedByHydra() {
    Matcher handler = BY_HANDLER.matcher(text);
    String handlerPid = handler.find() ? handler.group(1) : null;
    Matcher hydra = HYDRA_PROCESS.matcher(text);
    if (hydra.find() && (handlerPid == null || handlerPid.equals(hydra.group(1)))) {
      return nameOfRank(hydra.group(1)) + " on " + hydra.group(2);
    }
    return handlerPid == null ? "" : nameOfRank(handlerPid);
  }

  private String nameOfRank(String pid) {
    return snapshot.nameOfRank(Long.parseLong(pid));
  }

  private static Optional<RankCrash> crash(int signal, String rank) {
    return Optional.of(new RankCrash(signal, rank, "", false));
  }
}
