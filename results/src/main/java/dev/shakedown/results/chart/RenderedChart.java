package dev.shakedown.results.chart;

/**
 * A finished chart.
 *
 * @param name its file name, without an extension
 * @param svg one element, fit to stand in a page beside others
 */
public record RenderedChart(String name, String title, String svg) {}
