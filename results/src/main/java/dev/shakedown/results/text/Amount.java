package dev.shakedown.results.text;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number and the unit typed after it, such as {@code 1.5 ms}. */
record Amount(String typed, BigDecimal number, String unit) {
  private static final int MAX_LENGTH = 64;
  private static final Pattern SHAPE =
      Pattern.compile(
          "\\h*(\\d[\\d_]*(?:[.,]\\d+)*|\\.\\d+)([eE][-+]?\\d{1,2})?\\h*([\\p{L}%/]*)\\h*");

  /** With three digits after it, a comma could as well separate thousands. */
  private static final Pattern AMBIGUOUS = Pattern.compile("[1-9]\\d{0,2},\\d{3}");

  /**
   * Splits the text into its number and its unit.
   *
   * @param wanted completes the sentence "that is not ..."
   */
  static Amount parse(String text, String wanted) {
    Matcher parts = SHAPE.matcher(text);
    if (text.length() > MAX_LENGTH || !parts.matches()) {
      throw refuse(text, wanted);
    }
    String digits = parts.group(1).replace("_", "");
    if (AMBIGUOUS.matcher(digits).matches() || digits.replaceAll("\\d", "").length() > 1) {
      throw new BadInputException(
          BadInputException.quote(text)
              + " is ambiguous; write it with no thousands separator, and a point for decimals");
    }
    String exponent = Objects.requireNonNullElse(parts.group(2), "");
    return new Amount(text, new BigDecimal(digits.replace(',', '.') + exponent), parts.group(3));
  }

  static BadInputException refuse(String text, String wanted) {
    return new BadInputException(BadInputException.quote(text) + " is not " + wanted);
  }

  String lowerCaseUnit() {
    return unit.toLowerCase(Locale.ROOT);
  }

  /** Returns the number of base units, which must be whole. */
  long times(long factor, String wanted) {
    BigDecimal product = number.multiply(BigDecimal.valueOf(factor));
    if (product.compareTo(BigDecimal.valueOf(Long.MAX_VALUE / 4)) > 0) {
      throw new BadInputException(BadInputException.quote(typed) + " is too large");
    }
    if (product.stripTrailingZeros().scale() > 0) {
      throw refuse(typed, wanted);
    }
    return product.longValue();
  }
}
