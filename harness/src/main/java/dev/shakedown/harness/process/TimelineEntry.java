package dev.shakedown.harness.process;

/**
 * One line of a trial's timeline.
 *
 * @param atNs the {@link Clock#nanoTime} at which it happened
 * @param source the process or the part that it is about
 */
public record TimelineEntry(long atNs, String source, String text, boolean isFault) {}
