package dev.shakedown.stress;

import dev.shakedown.harness.nvidia.GpuRequirements;
import java.util.Set;

/**
 * What was known when MPS turned a client away with an error. NVIDIA documents errors for a full
 * server, but old drivers lack them, so the server's log and the count of clients are used too.
 *
 * @param error CUDA's code
 * @param admitted how many clients were in
 * @param expected how many the server should take at least
 * @param loggedFull whether the server logged that it was full
 * @param firstFreeBytes the GPU's free memory as the first client saw it
 * @param lastFreeBytes the same for the last that was admitted
 * @param hostIsShort whether the server ran out of the host's shared memory or descriptors
 */
record MpsRefusal(
    long error,
    int admitted,
    int expected,
    boolean loggedFull,
    long firstFreeBytes,
    long lastFreeBytes,
    boolean hostIsShort) {

  static final long OUT_OF_MEMORY = 2;

  /** MPS_MAX_CLIENTS_REACHED and MPS_MAX_CONNECTIONS_REACHED. */
  private static final Set<Long> SERVER_IS_FULL = Set.of(808L, 809L);

  /** Why the client was refused. */
  enum Cause {
    /** The server had no slot, so the count is its limit. */
    FULL,
    /** The GPU's memory or a resource of the host ran out first, so the limit is unknown. */
    SHORTAGE,
    /** Nothing accounts for it, so it is a failure. */
    UNEXPLAINED
  }

  Cause cause() {
    if (admitted == 0) {
      return Cause.UNEXPLAINED;
    }
    if (SERVER_IS_FULL.contains(error) || loggedFull) {
      return Cause.FULL;
    }
    if (hostIsShort || (error == OUT_OF_MEMORY && gpuMemoryRanOut())) {
      return Cause.SHORTAGE;
    }
    return admitted >= expected ? Cause.FULL : Cause.UNEXPLAINED;
  }

  /** The last client looked before it had loaded its kernels, so there is room for two. */
  private boolean gpuMemoryRanOut() {
    long each = (firstFreeBytes - lastFreeBytes) / Math.max(1, admitted - 1);
    return lastFreeBytes < 2 * Math.max(each, GpuRequirements.CONTEXT_BYTES);
  }
}
