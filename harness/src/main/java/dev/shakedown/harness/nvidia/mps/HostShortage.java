package dev.shakedown.harness.nvidia.mps;

import dev.shakedown.harness.host.ResourceLimits;
import java.io.File;
import java.util.Optional;

/** Tells whether the host really lacks what an MPS server says that it could not get. */
public final class HostShortage {
  private static final File SHARED_MEMORY = new File("/dev/shm");

  /** If more than this is free, a server that cannot create a segment has some other problem. */
  private static final long ENOUGH_BYTES = 256 << 20;

  /** {@code shakedown-mps} gives the daemon this many if it can. */
  private static final int ADVISED_DESCRIPTORS = 16_384;

  private HostShortage() {}

  /** Returns what the host is short of, if both the log and the host show a shortage. */
  public static Optional<String> find(ServerLog log) {
    if (!log.lackedSharedMemory()) {
      return Optional.empty();
    }
    if (!SHARED_MEMORY.canWrite()) {
      return Optional.of("/dev/shm is missing or read-only");
    }
    if (SHARED_MEMORY.getUsableSpace() < ENOUGH_BYTES) {
      return Optional.of(
          "/dev/shm has too little room; its size is "
              + (SHARED_MEMORY.getTotalSpace() >> 20)
              + " MiB");
    }
    return ResourceLimits.hardLimitBelow(ADVISED_DESCRIPTORS).map(why -> "NVIDIA advises " + why);
  }
}
