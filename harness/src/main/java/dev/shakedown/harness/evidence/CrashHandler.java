package dev.shakedown.harness.evidence;

import dev.shakedown.harness.process.Launch;
import dev.shakedown.harness.process.TrialProcesses;
import dev.shakedown.nativekernels.NativeFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes processes leave a {@link CrashDump}, because a crashed process has no stack to inspect. */
public final class CrashHandler {
  private static final String PRELOAD = "LD_PRELOAD";

  private static final Pattern RANK_NOTE = Pattern.compile("rank-(\\d{1,9})-(\\d+)");

  private CrashHandler() {}

  /**
   * Says where to note crashes. That is enough for Shakedown's programs, which have the handler.
   */
  public static Launch withCrashFolder(Path folder, Launch launch) {
    return launch.variable("SHAKEDOWN_CRASHES", TrialProcesses.crashFolderOf(folder).toString());
  }

  /**
   * Preloads the handler into any other command, after whatever the command preloads itself.
   * Returns empty if there is no path to the library that the loader would accept.
   */
  public static Optional<Launch> withPreloadedHandler(Path folder, Launch launch)
      throws IOException {
    Path detour = NativeFile.ASAN_DETOUR.path();
    if (!suitsTheLoader(detour)) {
      Path link = folder.resolveSibling(detour.getFileName());
      if (!suitsTheLoader(link)) {
        return Optional.empty();
      }
      detour = Files.isSymbolicLink(link) ? link : Files.createSymbolicLink(link, detour);
    }
    String library = detour + "/../" + NativeFile.CRASH_LIBRARY.path().getFileName();
    String preloads =
        launch.environment().getOrDefault(PRELOAD, System.getenv().getOrDefault(PRELOAD, ""));
    return Optional.of(
        launch.variable(PRELOAD, preloads.isEmpty() ? library : preloads + ":" + library));
  }

  /** Returns whether the processes of the trial with this folder have noted a crash or a rank. */
  public static boolean anyIn(Path folder) {
    return TrialProcesses.crashFolderOf(folder).toFile().exists();
  }

  public static boolean anyCrashIn(Path folder) {
    return anyIn(folder) && !CrashDump.filesIn(folder).isEmpty();
  }

  /** Returns the rank that each MPI process of the trial noted as it started, by pid. */
  static Map<Long, String> ranksIn(Path folder) {
    String[] names = TrialProcesses.crashFolderOf(folder).toFile().list();
    Map<Long, String> ranks = new HashMap<>();
    for (String name : Objects.requireNonNullElse(names, new String[0])) {
      Matcher note = RANK_NOTE.matcher(name);
      if (note.matches()) {
        ranks.putIfAbsent(Long.parseLong(note.group(1)), note.group(2));
      }
    }
    return ranks;
  }

  /** The loader splits its list of libraries at spaces and colons. */
  private static boolean suitsTheLoader(Path path) {
    return !path.toString().contains(" ") && !path.toString().contains(":");
  }
}
