package dev.shakedown.results.digest;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.finding.Findings;
import dev.shakedown.results.finding.NotChecked;
import dev.shakedown.results.folder.FleetFolder;
import dev.shakedown.results.folder.RunFolder;
import dev.shakedown.results.text.BadInputException;
import dev.shakedown.results.text.Formats;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The runs that a user named, the oldest first.
 *
 * @param unreadable for each that is damaged, empty or too new, its file and the cause
 */
public record RunSet(List<RunDigest> runs, List<String> unreadable) {
  private static final int DEEPEST = 4;
  private static final int MAX_RUNS = 100_000;

  /**
   * A folder of runs means all of them. Throws {@link BadInputException} unless at least one can be
   * read.
   */
  public static RunSet of(List<Path> named, boolean inDetail) {
    Map<Path, Path> folders = new LinkedHashMap<>();
    for (Path path : named) {
      if (!Files.isDirectory(path)) {
        throw new BadInputException(
            path
                + (Files.exists(path)
                    ? " is a file, not a run folder; 'shakedown import' makes runs of files"
                    : " does not exist"));
      }
      if (!gather(path, 0, folders)) {
        folders.put(path, path);
      }
    }
    RunSet runSet = read(List.copyOf(folders.values()), inDetail);
    if (runSet.runs.isEmpty()) {
      throw new BadInputException(
          runSet.unreadable.get(0)
              + (runSet.unreadable.size() > 1 ? "; nor can any other run there be read" : ""));
    }
    return runSet;
  }

  /** Exactly these run folders, of which none need be readable. */
  public static RunSet read(List<Path> folders, boolean inDetail) {
    Interner shared = new Interner();
    Queue<String> unread = new ConcurrentLinkedQueue<>();
    List<RunDigest> runs =
        folders.parallelStream()
            .<RunDigest>mapMulti(
                (folder, keep) -> {
                  try {
                    keep.accept(RunDigest.of(folder, inDetail, shared));
                  } catch (BadInputException e) {
                    unread.add(requireNonNull(e.getMessage()));
                  }
                })
            .sorted(Comparator.comparing(RunDigest::started).thenComparing(RunDigest::folder))
            .toList();

    requireAllEmulatedOrAllReal(runs);
    return new RunSet(runs, unread.stream().sorted().toList());
  }

  public static void requireAllEmulatedOrAllReal(List<RunDigest> runs) {
    runs.stream()
        .filter(run -> run.emulated() != runs.get(0).emulated())
        .findFirst()
        .ifPresent(
            other -> {
              throw new BadInputException(
                  (other.emulated() ? other : runs.get(0)).folder()
                      + " ran on emulated hardware and "
                      + (other.emulated() ? runs.get(0) : other).folder()
                      + " did not, so they cannot be judged together");
            });
  }

  /** The same runs, in which these kinds of finding decide nothing. */
  public RunSet allowing(List<String> kinds) {
    return kinds.isEmpty()
        ? this
        : new RunSet(runs.stream().map(run -> run.allowing(kinds)).toList(), unreadable);
  }

  /** Each run that could not be read keeps a verdict from passing. */
  public Findings leftOut() {
    return new Findings(
        List.of(),
        unreadable.stream()
            .map(cause -> NotChecked.required("a run was left out", cause))
            .toList());
  }

  public boolean emulated() {
    return runs.stream().anyMatch(RunDigest::emulated);
  }

  /** In the order of the nodes' names, in which n2 comes before n10. */
  public Map<String, List<RunDigest>> byNode() {
    return runs.stream()
        .collect(
            Collectors.groupingBy(
                RunDigest::node, () -> new TreeMap<>(Formats.NATURALLY), Collectors.toList()));
  }

  public RunSet at(String axis, String typed) {
    List<RunDigest> some =
        runs.stream()
            .map(run -> run.at(axis, typed))
            .filter(run -> !run.points().isEmpty())
            .toList();
    if (some.isEmpty()) {
      List<PointKey> all = runs.stream().flatMap(run -> run.points().keySet().stream()).toList();
      List<String> values =
          all.stream()
              .map(pointKey -> pointKey.params().get(axis))
              .filter(Objects::nonNull)
              .distinct()
              .toList();
      throw values.isEmpty()
          ? BadInputException.unknown(
              "axis",
              axis,
              all.stream()
                  .flatMap(pointKey -> pointKey.params().keySet().stream())
                  .distinct()
                  .toList())
          : BadInputException.unknown("value of " + axis, typed, values);
    }
    return new RunSet(some, unreadable);
  }

  /**
   * An empty folder, or a record that has lost its run.json, counts, so that it is reported.
   * Returns whether any did.
   */
  private static boolean gather(Path folder, int depth, Map<Path, Path> found) {
    if (FleetFolder.isOne(folder) && !Files.exists(folder.resolve(RunFolder.HEADER_FILE))) {
      return gather(new FleetFolder(folder).runs(), depth, found);
    }
    File[] entries = folder.toFile().listFiles(entry -> !entry.getName().startsWith("."));
    if (entries == null
        || entries.length == 0
        || Stream.of(entries)
            .anyMatch(
                entry ->
                    entry.getName().matches("run\\.json|(trials|metrics)\\.csv|latency\\.hlog"))) {
      found.putIfAbsent(real(folder), folder);
      if (found.size() > MAX_RUNS) {
        throw new BadInputException(
            "at most " + Formats.count(MAX_RUNS, "run") + " can be judged at once");
      }
      return true;
    }
    return depth < DEEPEST
        && Stream.of(entries)
            .filter(File::isDirectory)
            .sorted()
            .map(entry -> gather(entry.toPath(), depth + 1, found))
            .reduce(false, Boolean::logicalOr);
  }

  /** So that a link such as {@code latest} does not count a run twice. */
  public static Path real(Path folder) {
    try {
      return folder.toRealPath();
    } catch (IOException unreadable) {
      return folder;
    }
  }
}
