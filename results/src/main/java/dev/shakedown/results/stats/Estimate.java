package dev.shakedown.results.stats;

import org.jspecify.annotations.Nullable;

/** A mean over trials, with its 95% interval; one trial alone gives none. */
public record Estimate(double value, @Nullable Double low, @Nullable Double high, long trials) {}
