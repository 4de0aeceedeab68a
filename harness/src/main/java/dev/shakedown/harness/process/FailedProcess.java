package dev.shakedown.harness.process;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The child that a trial's fault is charged to.
 *
 * @param output what it printed before Shakedown touched it
 * @param complaint the end of what of that went to standard error
 * @param matchedLine the first line that matched a pattern of failure
 * @param silence how long it had made no progress when the fault was found
 * @param advice what the user can do about the fault, if anything is known
 */
public record FailedProcess(
    long pid,
    boolean announces,
    String output,
    String complaint,
    @Nullable String matchedLine,
    Duration silence,
    @Nullable String advice) {}
