package dev.shakedown.results.trend;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The settings that decide what {@code trend} reports.
 *
 * @param margin the smallest lasting change that counts, as a share
 * @param gross a result that is worse by this share is a regression at once, without waiting for
 *     more runs
 * @param tails whether p90, p99 and p99.9 are followed too
 * @param maxAge how old each node's newest run may be; null for any age
 */
public record Thresholds(double margin, double gross, boolean tails, @Nullable Duration maxAge) {}
