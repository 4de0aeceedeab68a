package dev.shakedown.harness.evidence;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.nativekernels.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Has processes leave a {@link CrashDump}, since one that has crashed has no stack left to take.
 */
public final class CrashHandler {
  private static final String PRELOAD = "LD_PRELOAD";

  private static final Pattern RANK_NOTE = Pattern.compile("rank-(\\d{1,9})-(\\d+)");

  private CrashHandler() {}

  /** Enough for Shakedown's own programs, which have the handler built in. */
  public static Launch notedIn(Path folder, Launch launch) {
    return launch.variable("SHAKEDOWN_CRASHES", TrialProcesses.notesBeside(folder).toString());
  }

  /**
   * Gives any other command the handler, behind whatever it preloads itself. Empty if there is no
   * path to the library that the loader would take.
   */
  public static Optional<Launch> preloaded(Path folder, Launch launch) throws IOException {
    Path detour = NativeFile.ASAN_DETOUR.path();
    if (!suitsTheLoader(detour)) {
      Path link = folder.resolveSibling(detour.getFileName());
      if (!suitsTheLoader(link)) {
        return Optional.empty();
      }
      detour = Files.isSymbolicLink(link) ? link : Files.createSymbolicLink(link, detour);
    }
    String library = detour + "/../" + NativeFile.CRASH_LIBRARY.path().getFileName();
    String users =
        launch.environment().getOrDefault(PRELOAD, System.getenv().getOrDefault(PRELOAD, ""));
    return Optional.of(launch.variable(PRELOAD, users.isEmpty() ? library : users + ":" + library));
  }

  /** Whether the processes of the trial with this folder have noted a crash or a rank. */
  public static boolean anyIn(Path folder) {
    return TrialProcesses.notesBeside(folder).toFile().exists();
  }

  public static boolean anyCrashIn(Path folder) {
    return anyIn(folder) && !CrashDump.filesIn(folder).isEmpty();
  }

  /** The numbers that MPI ranks have left there, by pid. */
  static Map<Long, String> ranksIn(Path folder) {
    return Stream.of(
            Objects.requireNonNullElse(
                TrialProcesses.notesBeside(folder).toFile().list(), new String[0]))
        .map(RANK_NOTE::matcher)
        .filter(Matcher::matches)
        .collect(
            Collectors.toMap(
                note -> Long.parseLong(note.group(1)), note -> note.group(2), (one, other) -> one));
  }

  /** The loader splits its list of libraries at spaces and colons. */
  private static boolean suitsTheLoader(Path path) {
    return !path.toString().contains(" ") && !path.toString().contains(":");
  }
}
