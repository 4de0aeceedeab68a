package dev.shakedown.results.model;

/**
 * A time of which each trial gives a histogram.
 *
 * @param title what tables and charts call it; the stages of one time have titles like {@code
 *     connect, half full}
 */
public record Latency(String name, String title) {
  /** The time from a restart of MPS after a hang to a right answer. Only a failed trial has it. */
  public static final Latency RECOVERY = new Latency("recovery", "recovery");

  /** Returns the latency of which this one is a stage, or else this one. */
  public Latency whole() {
    String family = title.replaceFirst(", .*", "");
    return family.equals(title) ? this : new Latency(family, family);
  }
}
