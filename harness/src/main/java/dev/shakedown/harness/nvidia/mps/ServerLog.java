package dev.shakedown.harness.nvidia.mps;

import org.jspecify.annotations.Nullable;

/**
 * What the logs of one daemon say about its server.
 *
 * @param whyNotStarted the server's own message, if it failed to start
 * @param unsupported whether that message says that the driver does not support MPS here
 * @param wasFull whether it refused a client because it had no free slot
 * @param lackedSharedMemory whether it could not create a segment in /dev/shm
 * @param failedWhileRunning whether it died or met a GPU error, other than by failing to start
 */
public record ServerLog(
    @Nullable String whyNotStarted,
    boolean unsupported,
    boolean wasFull,
    boolean lackedSharedMemory,
    boolean failedWhileRunning) {}
