package dev.shakedown.harness.process;

/**
 * One line of a trial's timeline.
 *
 * @param at on the clock of {@link System#nanoTime}
 * @param alarming whether it tells of a fault
 */
public record TimelineEntry(long at, String who, String what, boolean alarming) {}
