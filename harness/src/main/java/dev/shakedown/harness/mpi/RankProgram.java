package dev.shakedown.harness.mpi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.shakedown.harness.host.Tool;
import dev.shakedown.harness.host.ToolCache;
import dev.shakedown.harness.host.ToolUnavailableException;
import dev.shakedown.harness.process.Launch;
import dev.shakedown.nativekernels.NativeFile;
import dev.shakedown.results.text.FileErrors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Compiles the ranks with a site's {@code mpicc}, and keeps the result in the user's cache. */
final class RankProgram {
  private static final Map<List<String>, Path> BUILT = new HashMap<>();

  private RankProgram() {}

  /** The words of a command that compiles it, from the two files to the given output. */
  static List<String> command(String mpicc, boolean sanitized, String output) {
    List<String> words =
        new ArrayList<>(List.of(mpicc, "-std=c11", "-D_GNU_SOURCE", "-O3", "-g", "-pthread"));
    if (sanitized) {
      words.add("-fsanitize=address");
    }
    words.addAll(
        List.of(
            "-o",
            output,
            NativeFile.RANK_SOURCE.path().toString(),
            NativeFile.RANK_ARCHIVE.path().toString(),
            "-ldl",
            "-lm"));
    return words;
  }

  static synchronized Path of(String mpicc, boolean sanitized) {
    return BUILT.computeIfAbsent(
        command(mpicc, sanitized, ""),
        recipe -> {
          try {
            return build(mpicc, sanitized);
          } catch (IOException e) {
            throw new ToolUnavailableException(
                "cannot keep the compiled ranks: "
                    + FileErrors.explain(e)
                    + "; set XDG_CACHE_HOME to a folder that every host sees");
          }
        });
  }

  /** Runs that start at once each compile under a name of their own, and a rename is atomic. */
  private static Path build(String mpicc, boolean sanitized) throws IOException {
    List<String> shown = List.of(ToolCache.of(mpicc, "-show").output().strip().split("\\s+", -1));
    Path folder = cache().resolve(identity(command(mpicc, sanitized, ""), shown));
    Path program = folder.resolve("shakedown-rank");
    if (Files.isExecutable(program)) {
      return program;
    }
    Path draft = Files.createDirectories(folder).resolve("draft-" + UUID.randomUUID());
    List<String> words = new ArrayList<>(command(mpicc, sanitized, draft.toString()));
    // A wrapper may leave the loader no way to its library, or name a compiler that is not here.
    shown.stream()
        .filter(word -> word.startsWith("-L/"))
        .forEach(word -> words.add("-Wl,-rpath," + word.substring(2)));
    if (!mpicc.startsWith(
        "/usr/bin/")) { // so that another MPI's module cannot put its library first
      words.add("-Wl,--disable-new-dtags");
    }
    boolean compilerIsHere =
        shown.get(0).startsWith("/")
            ? new File(shown.get(0)).canExecute()
            : Tool.find(shown.get(0)).isPresent();
    try {
      ToolCache.require(
          Launch.of("mpicc", words)
              .variables(compilerIsHere ? Map.of() : Map.of("OMPI_CC", "cc", "MPICH_CC", "cc")),
          mpicc + " cannot compile the ranks");
      return Files.move(draft, program, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Path cache() {
    String base = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
    String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
    return Path.of(base.startsWith("/") ? base : home + "/.cache", "shakedown", "mpi");
  }

  /** Of the source, the wrapper, what that runs, and the header that it finds. */
  private static String identity(List<String> command, List<String> shown) throws IOException {
    List<Path> files =
        new ArrayList<>(
            List.of(
                NativeFile.RANK_SOURCE.path(),
                NativeFile.RANK_ARCHIVE.path(),
                Path.of(command.get(0))));
    shown.stream()
        .filter(word -> word.startsWith("-I/"))
        .map(word -> Path.of(word.substring(2), "mpi.h"))
        .filter(Files::isRegularFile)
        .forEach(files::add);
    try {
      MessageDigest digest = MessageDigest.getInstance("SHA-256");
      digest.update((command + "\n" + shown).getBytes(UTF_8));
      for (Path file : files) {
        digest.update(Files.readAllBytes(file));
      }
      return HexFormat.of().formatHex(digest.digest(), 0, 10);
    } catch (NoSuchAlgorithmException everyJvmHasIt) {
      throw new IllegalStateException(everyJvmHasIt);
    }
  }
}
