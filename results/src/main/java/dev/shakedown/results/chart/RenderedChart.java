package dev.shakedown.results.chart;

/**
 * A finished chart.
 *
 * @param name its file name, without an extension
 * @param svg one element, whose ids differ from those of any other chart
 */
public record RenderedChart(String name, String title, String svg) {}
