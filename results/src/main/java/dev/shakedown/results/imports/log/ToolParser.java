package dev.shakedown.results.imports.log;

import java.util.List;
import java.util.regex.Pattern;

/** Reads the lines that one process of a tool printed, and adds the tests in them to a list. */
interface ToolParser {
  /** Matches "12.5" or "1,2e+03". The tools separate no thousands, so a comma is a decimal mark. */
  Pattern NUMBER = Pattern.compile("\\d{1,20}(?:[.,]\\d{1,20})?(?:[eE][-+]?\\d{1,2})?");

  void read(LogLine line);

  /** Is called after the tool's last line. */
  default void finish() {}

  static boolean isNumber(String word) {
    return NUMBER.matcher(word).matches();
  }

  static double parseNumber(String word) {
    return Double.parseDouble(word.replace(',', '.'));
  }

  /** Returns the index of the first pattern that matches the start of the line, or -1. */
  static int indexOfMatch(List<Pattern> patterns, LogLine line) {
    for (int i = 0; i < patterns.size(); i++) {
      if (patterns.get(i).matcher(line.text()).lookingAt()) {
        return i;
      }
    }
    return -1;
  }
}
