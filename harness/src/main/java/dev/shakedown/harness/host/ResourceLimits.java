package dev.shakedown.harness.host;

import dev.shakedown.harness.process.ProcFiles;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether this user's limits leave room for many children at once. */
public final class ResourceLimits {
  /** For the JVM's threads and descriptors, the warden and the user's shell. */
  private static final int SPARE = 64;

  private ResourceLimits() {}

  /** Why so many children cannot run at once; empty if no limit is in the way. */
  public static Optional<String> lackOfRoomFor(int children) {
    return lackOfRoomFor(children, 2, 1); // each has a keeper, to which the warden has a socket
  }

  /** The same for anything of which each needs so many processes or threads, and descriptors. */
  public static Optional<String> lackOfRoomFor(int count, int tasksEach, int descriptorsEach) {
    long tasks = (long) tasksEach * count + SPARE;
    return Stream.of(
            exceeded(
                hard("Max open files"),
                (long) descriptorsEach * count + SPARE,
                "descriptors",
                "ulimit -Hn"),
            exceeded(soft("Max processes"), tasks, "processes", "ulimit -u"),
            exceeded(
                ProcFiles.text("/proc/sys/kernel/pid_max"), tasks, "processes", "kernel.pid_max"),
            exceeded(cgroupTasks(), tasks, "processes", "the cgroup's pids.max"))
        .flatMap(Optional::stream)
        .findFirst()
        .map(why -> count + " at once need " + why);
  }

  /** Why one process cannot open so many descriptors; empty if it can. */
  public static Optional<String> lackOfDescriptors(int count) {
    return exceeded(soft("Max open files"), (long) count + SPARE, "descriptors", "ulimit -n")
        .map(why -> "it needs " + why);
  }

  /** Why no process can be given so many descriptors; empty if one can. */
  public static Optional<String> hardLimitBelow(int descriptors) {
    return exceeded(hard("Max open files"), descriptors, "descriptors", "ulimit -Hn");
  }

  /** Why the host cannot give so much memory; empty if it can. */
  public static Optional<String> lackOfMemory(long bytes) {
    return ProcFiles.field("/proc/meminfo", "MemAvailable")
        .map(text -> Long.parseLong(text.replaceAll("\\D", "")) >> 10)
        .filter(mebibytes -> mebibytes < bytes >> 20)
        .map(
            mebibytes ->
                "it needs about "
                    + (bytes >> 20)
                    + " MiB of memory, and "
                    + mebibytes
                    + " are available");
  }

  /** Takes the name of a line of {@code /proc/self/limits}. */
  public static Optional<String> soft(String name) {
    return column(name, 0);
  }

  /** The warden raises its own soft limit on descriptors to this. */
  private static Optional<String> hard(String name) {
    return column(name, 1);
  }

  private static Optional<String> column(String name, int index) {
    return ProcFiles.field("/proc/self/limits", name).map(line -> line.split("\\s+", -1)[index]);
  }

  /** The tightest limit of this process's cgroup and those above it, under cgroup v2. */
  private static Optional<String> cgroupTasks() {
    return ProcFiles.field("/proc/self/cgroup", "0:").stream()
        .flatMap(group -> Stream.iterate(Path.of(group), Objects::nonNull, Path::getParent))
        .flatMap(group -> ProcFiles.text("/sys/fs/cgroup" + group + "/pids.max").stream())
        .filter(ResourceLimits::isNumber)
        .min(Comparator.comparingLong(Long::parseLong));
  }

  private static Optional<String> exceeded(
      Optional<String> limit, long needed, String what, String name) {
    return limit
        .filter(ResourceLimits::isNumber)
        .filter(most -> Long.parseLong(most) < needed)
        .map(most -> needed + " " + what + ", and " + name + " is " + most);
  }

  private static boolean isNumber(String limit) {
    return limit.matches("\\d{1,18}");
  }
}
