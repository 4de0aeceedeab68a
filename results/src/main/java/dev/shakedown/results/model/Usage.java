package dev.shakedown.results.model;

/** What a set of processes used: CPU time in sum, and the peak memory of the largest. */
public record Usage(long userNs, long systemNs, long maxRssBytes) {
  public static final Usage NONE = new Usage(0, 0, 0);

  public Usage plus(Usage other) {
    return new Usage(
        userNs + other.userNs, systemNs + other.systemNs, Math.max(maxRssBytes, other.maxRssBytes));
  }
}
