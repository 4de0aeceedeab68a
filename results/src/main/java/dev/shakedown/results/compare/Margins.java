package dev.shakedown.results.compare;

/**
 * How much worse than BASE the NEW runs may be.
 *
 * @param metrics how much worse a metric may be, as a share of its value in BASE
 * @param rates how far a failure rate may rise, where 0.02 is 2 percentage points
 * @param tails whether p90, p99 and p99.9 decide the verdict too
 */
public record Margins(double metrics, double rates, boolean tails) {}
