package dev.shakedown.results.imports.log;

import java.util.regex.Pattern;

/** Reads the lines that one process of a tool printed, and adds its tests to a list. */
sealed interface ToolParser permits OsuParser, NcclParser, NbodyParser {
  /** These tools print no separator of thousands, so a comma is a locale's decimal one. */
  Pattern NUMBER = Pattern.compile("\\d{1,20}(?:[.,]\\d{1,20})?(?:[eE][-+]?\\d{1,2})?");

  void take(LogLine line);

  /** There are no more lines. */
  default void finish() {}

  static boolean isNumber(String word) {
    return NUMBER.matcher(word).matches();
  }

  static double number(String word) {
    return Double.parseDouble(word.replace(',', '.'));
  }
}
