package dev.shakedown.harness.nvidia.mps;

import org.jspecify.annotations.Nullable;

/**
 * What the logs of one daemon say about its server.
 *
 * @param whyNotStarted the server's own words, if it gave up as it started
 * @param unsupported whether those words say that the driver does not support MPS here
 * @param wasFull whether it turned a client away for lack of a slot
 * @param lackedSharedMemory whether it could not make a segment in /dev/shm
 * @param failedWhileRunning whether it died or met a GPU error, other than by giving up as it
 *     started
 */
public record ServerLog(
    @Nullable String whyNotStarted,
    boolean unsupported,
    boolean wasFull,
    boolean lackedSharedMemory,
    boolean failedWhileRunning) {}
