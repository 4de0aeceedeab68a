package dev.shakedown.results.imports.table;

import static dev.shakedown.results.text.BadInputException.quote;

import dev.shakedown.results.text.BadInputException;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads numbers from cells, in which the decimal mark may be a point or a comma. */
public final class CellNumbers {
  private static final int MAX_LENGTH = 64;

  /** Matches a cell with no value: an empty one, a dash, "N/A", "NaN" and so on. */
  private static final Pattern MISSING = Pattern.compile("(?i)|n/?a|#n/a|nan|null|none|[-–—]");

  /** Matches the separators in "1 234" and "1'234", and the space in "25 %". */
  private static final Pattern SPACING =
      Pattern.compile("(?<=\\d)[\\h'’](?=\\d{3}(?!\\d))|\\h+(?=%$)");

  private static final Pattern INTEGER = Pattern.compile("-?\\d{1,18}");
  private static final Pattern WITH_POINT = numberPattern("\\.", ",");
  private static final Pattern WITH_COMMA = numberPattern(",", "\\.");

  private CellNumbers() {}

  /** With a point as the decimal mark, the result matches "1,234.5", ".25", "2e-3" and "25%". */
  private static Pattern numberPattern(String decimalMark, String thousandsSeparator) {
    String integerPart = "([1-9]\\d{0,2}(" + thousandsSeparator + "\\d{3})+|\\d+)";
    String digits = integerPart + "(" + decimalMark + "\\d*)?|" + decimalMark + "\\d+";
    return Pattern.compile("[-+]?(" + digits + ")([eE][-+]?\\d{1,2})?%?");
  }

  static boolean isMissing(String cell) {
    return cell.length() <= "#n/a".length() && MISSING.matcher(cell).matches();
  }

  /** Returns whether the cell is a number with either decimal mark. */
  public static boolean isNumber(String cell) {
    return matches(WITH_POINT, cell) || matches(WITH_COMMA, cell);
  }

  /** Returns the decimal mark of the first cell that can be read in only one way. */
  public static Optional<Character> inferDecimalMark(Stream<String> cells) {
    return cells
        .filter(cell -> !INTEGER.matcher(cell).matches())
        .filter(cell -> matches(WITH_POINT, cell) != matches(WITH_COMMA, cell))
        .findFirst()
        .map(cell -> matches(WITH_POINT, cell) ? '.' : ',');
  }

  /**
   * The decimal mark is null if it is unknown. A number with a point or a comma is then refused.
   */
  public static double parse(String cell, @Nullable Character decimalMark) {
    if (INTEGER.matcher(cell).matches()) {
      return (double) Long.parseLong(cell);
    }
    if (!isNumber(cell)) {
      throw new BadInputException(
          quote(cell)
              + " is not a number, or has a unit; correct the cell, or pass its column to --ignore"
              + " or --as-label");
    }
    String number = withoutFormatting(cell);
    if (decimalMark == null && (number.contains(".") || number.contains(","))) {
      throw new BadInputException(
          quote(cell)
              + " is ambiguous, because its separator could mark decimals or thousands; add"
              + " --decimal point or --decimal comma");
    }
    boolean hasComma = decimalMark != null && decimalMark == ',';
    if (!(hasComma ? WITH_COMMA : WITH_POINT).matcher(number).matches()) {
      throw new BadInputException(
          "%s does not use a decimal %s, as the table's numbers are expected to"
              .formatted(quote(cell), hasComma ? "comma" : "point"));
    }
    String withoutThousands = number.replace(hasComma ? "." : ",", "");
    double value = Double.parseDouble(withoutThousands.replace(',', '.').replace("%", ""));
    return number.endsWith("%") ? value / 100 : value;
  }

  private static boolean matches(Pattern number, String cell) {
    return cell.length() <= MAX_LENGTH
        && (number.matcher(cell).matches() || number.matcher(withoutFormatting(cell)).matches());
  }

  /** A spreadsheet keeps a number as text by writing {@code '12} or {@code ="12"}. */
  private static String withoutFormatting(String cell) {
    String unquoted = cell.replaceFirst("^'|^=\"(.*)\"$", "$1").replace('−', '-');
    return SPACING.matcher(unquoted).replaceAll("");
  }
}
