package dev.shakedown.harness.process;

/**
 * One line of a trial's timeline.
 *
 * @param atNs on the clock of {@link System#nanoTime}
 * @param isFault whether it tells of a fault
 */
public record TimelineEntry(long atNs, String source, String text, boolean isFault) {}
