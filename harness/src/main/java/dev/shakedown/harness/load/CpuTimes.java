package dev.shakedown.harness.load;

import dev.shakedown.harness.process.ProcFiles;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * The kernel's running totals for the CPUs that this process may use.
 *
 * @param idleNs their idle time. Most kernels measure that exactly, but only sample the busy time.
 */
record CpuTimes(int cpus, long idleNs, long stolenNs) {
  /** This is the unit of the times in {@code /proc}, on every processor that Shakedown runs on. */
  private static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(10);

  /** The groups are the CPU's number, its idle time, its wait for a disk, and its stolen time. */
  private static final Pattern CPU_LINE =
      Pattern.compile(
          "^cpu(\\d+)(?: +\\d+){3} (\\d+) (\\d+)(?: \\d+){2} (\\d+)", Pattern.MULTILINE);

  private static final Pattern RANGE = Pattern.compile("(\\d+)(?:-(\\d+))?");

  /**
   * A process's four times begin at this field of its {@code stat}, counted from after its name.
   */
  private static final int FIRST_TIME_FIELD = 11;

  private static final int MAX_PASSES = 3;

  static Optional<CpuTimes> read() {
    String allowed = ProcFiles.field("/proc/self/status", "Cpus_allowed_list").orElse("");
    return parse(ProcFiles.text("/proc/stat").orElse(""), allowed);
  }

  /** Returns empty where the kernel keeps no such times, as in gVisor, which gives only zeros. */
  static Optional<CpuTimes> parse(String stat, String allowedList) {
    BitSet allowed = new BitSet();
    for (MatchResult range : RANGE.matcher(allowedList).results().toList()) {
      String last = range.group(2) == null ? range.group(1) : range.group(2);
      allowed.set(Integer.parseInt(range.group(1)), Integer.parseInt(last) + 1);
    }
    List<MatchResult> all = CPU_LINE.matcher(stat).results().toList();
    List<MatchResult> lines =
        all.stream().filter(line -> allowed.get(Integer.parseInt(line.group(1)))).toList();
    // A container with lxcfs lists only its own CPUs, and numbers them from 0.
    if (lines.isEmpty() || all.size() <= allowed.cardinality()) {
      lines = all;
    }
    long idle = 0;
    long stolen = 0;
    for (MatchResult line : lines) {
      idle += Long.parseLong(line.group(2)) + Long.parseLong(line.group(3));
      stolen += Long.parseLong(line.group(4));
    }
    if (idle == 0) {
      return Optional.empty();
    }
    return Optional.of(new CpuTimes(lines.size(), idle * TICK_NS, stolen * TICK_NS));
  }

  /** Returns the CPU time so far of this process and of its descendants, living or ended. */
  static long ownNs() {
    List<Long> living = new ArrayList<>(List.of(ProcessHandle.current().pid()));
    ProcessHandle.current().descendants().forEach(process -> living.add(process.pid()));
    // The time of a process that ends passes to its parent, which may have been read already.
    for (int pass = 1; ; pass++) {
      List<Long> ended = new ArrayList<>();
      long ticks = 0;
      for (long pid : living) {
        String stat = ProcFiles.text("/proc/" + pid + "/stat").orElse("");
        if (stat.isEmpty()) {
          ended.add(pid);
        } else {
          ticks += ticksIn(stat);
        }
      }
      if (ended.isEmpty() || pass == MAX_PASSES) {
        return ticks * TICK_NS;
      }
      living.removeAll(ended);
    }
  }

  /**
   * Returns a process's user and system time, with those of the children that it has waited for.
   */
  static long ticksIn(String stat) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    long ticks = 0;
    for (int i = FIRST_TIME_FIELD; i < FIRST_TIME_FIELD + 4; i++) {
      ticks += Long.parseLong(fields[i]);
    }
    return ticks;
  }
}
