package dev.shakedown.results.model;

import dev.shakedown.results.text.Formats;

/**
 * The path between two hosts. It has the best values of any trial, since noise only slows a link.
 *
 * @param oneWayNs the mean latency of 8 bytes
 * @param slow whether it is far behind the good links
 */
public record Link(String from, String to, double bytesPerSecond, double oneWayNs, boolean slow) {
  public static final Metric BANDWIDTH =
      Metric.higher("bytes_per_second", "median bandwidth", Metric.BYTES_PER_SECOND);
  public static final Metric SLOWEST =
      Metric.higher("slowest_bytes_per_second", "slowest link", Metric.BYTES_PER_SECOND);
  public static final Metric LATENCY =
      Metric.lower("link_latency_ns", "median latency", Formats.NANOS).uncharted();

  public boolean touches(String host) {
    return from.equals(host) || to.equals(host);
  }
}
