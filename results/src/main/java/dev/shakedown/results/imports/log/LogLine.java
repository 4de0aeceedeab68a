package dev.shakedown.results.imports.log;

/**
 * A line of a job's log, as its program printed it.
 *
 * @param number its line in the file, from 1
 * @param text without colour codes, prefixes, or spaces at either end
 * @param ended false if its line break is missing, so that it may have been cut
 */
public record LogLine(int number, Source source, String text, boolean ended) {
  /**
   * Who printed a line, as far as its prefix tells.
   *
   * @param node empty if no prefix names one
   * @param task 0 if no prefix gives one, since that is the rank that prints the results
   */
  record Source(String node, int task) {}
}
