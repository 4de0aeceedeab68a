package dev.shakedown.harness.host;

import dev.shakedown.harness.process.ProcFiles;
import java.util.List;

/** Tells what this process may use of the host's processors. */
public final class Cpu {
  private static final List<String> FLAGS =
      List.of(
          ProcFiles.field("/proc/cpuinfo", "flags")
              .or(() -> ProcFiles.field("/proc/cpuinfo", "Features"))
              .orElse("")
              .split(" ", -1));

  private Cpu() {}

  /** Returns how many CPUs the affinity mask and the cgroup's quota allow. */
  public static int usableCount() {
    return Runtime.getRuntime().availableProcessors();
  }

  /** Returns whether {@code /proc/cpuinfo} lists the flag, such as {@code avx2}. */
  public static boolean has(String flag) {
    return FLAGS.contains(flag);
  }

  /** Returns how many times slower each of this many busy threads runs than it would alone. */
  public static double oversubscription(int threads) {
    return Math.max(1, (double) threads / usableCount());
  }
}
