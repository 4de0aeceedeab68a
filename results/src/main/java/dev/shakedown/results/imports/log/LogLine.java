package dev.shakedown.results.imports.log;

/**
 * One line of a job's log, as its program printed it.
 *
 * @param number its line in the file, counted from 1
 * @param text its text without colour codes, prefixes or surrounding spaces
 * @param hasLineBreak false if it may have been cut off
 */
public record LogLine(int number, Source source, String text, boolean hasLineBreak) {
  /**
   * The process that printed a line, as far as the line's prefix shows.
   *
   * @param node empty if the prefix names none
   * @param task 0 if the prefix gives none, because that is the rank that prints the results
   */
  record Source(String node, int task) {}
}
