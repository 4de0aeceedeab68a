package dev.shakedown.stress;

import dev.shakedown.harness.nvidia.GpuRequirements;
import java.util.Set;

/**
 * Decides why MPS refused a client. NVIDIA documents error codes for a full server, but old drivers
 * lack them, so the server's log and the number of clients count as evidence too.
 *
 * @param error the CUDA error code that the refused client got
 * @param admitted how many clients the server had admitted
 * @param expected how many clients the server should admit at least
 * @param loggedFull whether the server logged that it was full
 * @param firstFreeBytes the free GPU memory that the first client saw
 * @param lastFreeBytes the free GPU memory that the last admitted client saw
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

  /** These are CUDA_ERROR_MPS_MAX_CLIENTS_REACHED and CUDA_ERROR_MPS_MAX_CONNECTIONS_REACHED. */
  private static final Set<Long> SERVER_IS_FULL = Set.of(808L, 809L);

  /** Why the client was refused. */
  enum Cause {
    /** The server had no free slot, so the number admitted is its limit. */
    FULL,
    /** The GPU's memory or a resource of the host ran out first, so the limit is unknown. */
    SHORTAGE,
    /** Nothing explains the refusal, so it is a failure. */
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

  /**
   * The last client read the free memory before it loaded its kernels, so this allows for two
   * clients.
   */
  private boolean gpuMemoryRanOut() {
    long bytesPerClient = (firstFreeBytes - lastFreeBytes) / Math.max(1, admitted - 1);
    return lastFreeBytes < 2 * Math.max(bytesPerClient, GpuRequirements.CONTEXT_BYTES);
  }
}
