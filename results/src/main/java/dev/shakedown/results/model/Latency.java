package dev.shakedown.results.model;

/**
 * A time of which each trial gives a histogram.
 *
 * @param title what tables and charts call it
 */
public record Latency(String name, String title) {}
