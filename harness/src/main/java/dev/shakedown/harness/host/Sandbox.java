package dev.shakedown.harness.host;

import dev.shakedown.harness.process.ProcFiles;

/** Tells whether a sandbox stands between this process and the kernel's GPU driver. */
public final class Sandbox {
  /** Every release of gVisor gives this date for the build of the kernel that it imitates. */
  private static final String GVISOR_BUILD = "#1 SMP Sun Jan 10 15:06:54 PST 2016";

  private Sandbox() {}

  /** gVisor matters because it passes on to the driver only the requests that it knows. */
  public static boolean isGvisor() {
    String version = ProcFiles.text("/proc/version").orElse("");
    return version.contains(GVISOR_BUILD) || version.contains("-gvisor ");
  }
}
