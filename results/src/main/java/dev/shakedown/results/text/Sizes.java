package dev.shakedown.results.text;

import java.util.List;

/** Parses and formats sizes such as {@code 64KiB} and {@code 64k}, which both mean 65,536. */
public final class Sizes {
  private static final String WANTED = "a size; write it like 4096, 64k or 64KiB";
  private static final List<String> UNITS = List.of("", "KiB", "MiB", "GiB");

  private Sizes() {}

  public static long parse(String text) {
    Amount amount = Amount.parse(text, WANTED);
    int shift =
        switch (amount.lowerCaseUnit()) {
          case "", "b" -> 0;
          case "k", "ki", "kib" -> 10;
          case "m", "mi", "mib" -> 20;
          case "g", "gi", "gib" -> 30;
          case "kb", "mb", "gb" ->
              throw new BadInputException(
                  BadInputException.quote(text)
                      + " could count in 1000s or in 1024s; write "
                      + amount.number().toPlainString()
                      + Character.toUpperCase(amount.unit().charAt(0))
                      + "iB, or the exact number");
          default -> throw Amount.refuse(text, WANTED);
        };
    return amount.times(1L << shift, "a whole number");
  }

  /** Returns a whole number of the largest unit that allows one. */
  public static String format(long size) {
    int unit = size == 0 ? 0 : Math.min(Long.numberOfTrailingZeros(size) / 10, UNITS.size() - 1);
    return (size >> (10 * unit)) + UNITS.get(unit);
  }
}
