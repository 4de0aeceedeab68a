package dev.shakedown.results.imports.table;

import dev.shakedown.results.text.BadInputException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads numbers whose decimal mark may be a point or a comma, by what the cells that can be read
 * only one way show.
 */
public final class CellNumbers {
  private static final int LONGEST = 64;
  private static final Pattern MISSING = Pattern.compile("(?i)|n/?a|#n/a|nan|null|none|[-–—]");
  private static final Pattern GROUPING =
      Pattern.compile("(?<=\\d)[\\h'’](?=\\d{3}(?!\\d))|\\h+(?=%$)");
  private static final Pattern PLAIN = Pattern.compile("-?\\d{1,18}");
  private static final Pattern WITH_POINT = shape("\\.", ",");
  private static final Pattern WITH_COMMA = shape(",", "\\.");

  private CellNumbers() {}

  static boolean isMissing(String cell) {
    return cell.length() < 5 && MISSING.matcher(cell).matches();
  }

  public static boolean looksLikeOne(String cell) {
    return fits(WITH_POINT, cell) || fits(WITH_COMMA, cell);
  }

  /** The mark of the first cell that can have only that one. */
  public static Optional<Character> markShownBy(Stream<String> cells) {
    return cells
        .filter(
            cell ->
                !PLAIN.matcher(cell).matches() && fits(WITH_POINT, cell) != fits(WITH_COMMA, cell))
        .findFirst()
        .map(cell -> fits(WITH_POINT, cell) ? '.' : ',');
  }

  /** The mark is null if nothing has shown it. */
  public static double parse(String cell, @Nullable Character mark) {
    if (PLAIN.matcher(cell).matches()) {
      return (double) Long.parseLong(cell);
    }
    if (!looksLikeOne(cell)) {
      throw new BadInputException(
          BadInputException.quote(cell)
              + " is not a number, or has a unit; mend it, or give its column to --ignore or"
              + " --as-label");
    }
    String bare = bare(cell);
    if (mark == null && (bare.contains(".") || bare.contains(","))) {
      throw new BadInputException(
          BadInputException.quote(cell)
              + " is ambiguous: its mark may part decimals or thousands; say which with --decimal"
              + " point or --decimal comma");
    }
    boolean comma = mark != null && mark == ',';
    if (!(comma ? WITH_COMMA : WITH_POINT).matcher(bare).matches()) {
      throw new BadInputException(
          BadInputException.quote(cell)
              + " has another decimal mark than the "
              + (comma ? "comma" : "point")
              + " of the others");
    }
    double value =
        Double.parseDouble(bare.replace(comma ? "." : ",", "").replace(',', '.').replace("%", ""));
    return bare.endsWith("%") ? value / 100 : value;
  }

  private static boolean fits(Pattern shape, String cell) {
    return cell.length() <= LONGEST
        && (shape.matcher(cell).matches() || shape.matcher(bare(cell)).matches());
  }

  /**
   * Without the apostrophe or the formula by which a spreadsheet keeps a number as text, and
   * without spaces.
   */
  private static String bare(String cell) {
    return GROUPING
        .matcher(cell.replaceFirst("^'|^=\"(.*)\"$", "$1").replace('−', '-'))
        .replaceAll("");
  }

  private static Pattern shape(String mark, String group) {
    return Pattern.compile(
        "[-+]?(([1-9]\\d{0,2}("
            + group
            + "\\d{3})+|\\d+)("
            + mark
            + "\\d*)?|"
            + mark
            + "\\d+)([eE][-+]?\\d{1,2})?%?");
  }
}
