package dev.shakedown.results.stats;

import org.jspecify.annotations.Nullable;

/** A mean over trials with its 95% confidence interval. A single trial has no interval. */
public record Estimate(double value, @Nullable Double low, @Nullable Double high, long trials) {}
