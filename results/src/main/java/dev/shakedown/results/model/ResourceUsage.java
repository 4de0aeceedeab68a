package dev.shakedown.results.model;

/** What a set of processes used: their total CPU time, and the peak memory of the largest. */
public record ResourceUsage(long userNs, long systemNs, long maxRssBytes) {
  public static final ResourceUsage NONE = new ResourceUsage(0, 0, 0);

  public ResourceUsage plus(ResourceUsage other) {
    return new ResourceUsage(
        userNs + other.userNs, systemNs + other.systemNs, Math.max(maxRssBytes, other.maxRssBytes));
  }
}
