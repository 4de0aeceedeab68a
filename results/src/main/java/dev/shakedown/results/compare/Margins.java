package dev.shakedown.results.compare;

/**
 * How much worse NEW may be.
 *
 * @param metrics as a share of BASE
 * @param rates as a difference
 * @param tails whether the percentiles past the median gate too
 */
public record Margins(double metrics, double rates, boolean tails) {}
