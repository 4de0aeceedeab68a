package dev.shakedown.harness.process;

/**
 * One line of a trial's timeline.
 *
 * @param atNs by {@link Clock#nanoTime}
 * @param isFault whether it tells of a fault
 */
public record TimelineEntry(long atNs, String source, String text, boolean isFault) {}
