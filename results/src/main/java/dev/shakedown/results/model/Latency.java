package dev.shakedown.results.model;

import org.jspecify.annotations.Nullable;

/**
 * A time of which each trial gives a histogram.
 *
 * @param title what tables and charts call it
 * @param stage null unless it is one of several stages of the same time
 */
public record Latency(String name, String title, @Nullable Stage stage) {
  /** The time from a restart of MPS after a hang to a right answer. Only a failed trial has it. */
  public static final Latency RECOVERY = new Latency("recovery", "recovery");

  /**
   * Marks a latency as one stage of a time. All stages of that time share a chart of percentiles.
   *
   * @param of the name of the whole time, such as {@code connect}
   * @param label what sets this stage apart, such as {@code 0-25% full}
   */
  public record Stage(String of, String label) {}

  public Latency(String name, String title) {
    this(name, title, null);
  }

  /** Makes a latency with a title such as {@code connect, 0-25% full}. */
  public static Latency ofStage(String name, Stage stage) {
    return new Latency(name, stage.of() + ", " + stage.label(), stage);
  }

  /** Returns the latency of which this one is a stage, or else this one. */
  public Latency whole() {
    return stage == null ? this : new Latency(stage.of(), stage.of());
  }
}
