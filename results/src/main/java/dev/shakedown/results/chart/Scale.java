package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.text.Formats;
import java.math.BigDecimal;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * How values map onto an axis, and where its ticks go.
 *
 * @param from where the axis begins. This, {@code to} and the keys of the ticks are positions, as
 *     {@link #place} returns them.
 */
record Scale(
    String title, boolean logarithmic, double from, double to, NavigableMap<Double, String> ticks) {
  /** Values with a greater ratio than this would crowd the low end of a linear axis. */
  private static final double MAX_LINEAR_RATIO = 25;

  /**
   * Returns a linear axis from zero, or a logarithmic one if the values are far apart. The latter
   * may cut off the end of an interval.
   */
  static Scale fitting(
      String title, String unit, DoubleSummaryStatistics values, double highestEnd) {
    if (values.getMin() > 0 && values.getMax() / values.getMin() > MAX_LINEAR_RATIO) {
      return logarithmic(title, unit, values.getMin(), Math.min(highestEnd, 4 * values.getMax()));
    }
    return linear(title, unit, highestEnd);
  }

  static Scale linear(String title, String unit, double highest) {
    double top = highest > 0 ? highest : 1;
    double step = tickStep(top);
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (int i = 0; i <= Math.ceil(top / step - 1e-9); i++) {
      ticks.put(i * step, Formats.withoutTrailingZeros(i * step, unit));
    }
    return new Scale(title, false, -0.025 * ticks.lastKey(), 1.025 * ticks.lastKey(), ticks);
  }

  /** Returns an axis around two values, which may lie on either side of zero. */
  static Scale spanning(String title, double lowest, double highest, DoubleFunction<String> label) {
    double range = highest > lowest ? highest - lowest : Math.abs(highest);
    double step = tickStep(range > 0 ? range : 1);
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (double i = Math.ceil(lowest / step) - 1; i <= Math.floor(highest / step) + 1; i++) {
      // Adding zero turns -0.0 into 0.0.
      ticks.put(i * step, label.apply(i * step + 0.0));
    }
    return new Scale(title, false, ticks.firstKey() - step / 8, ticks.lastKey() + step / 8, ticks);
  }

  static Scale logarithmic(String title, String unit, double lowest, double highest) {
    List<Integer> factors = highest / lowest > 300 ? List.of(1) : List.of(1, 2, 5);
    NavigableSet<Double> round = new TreeSet<>();
    for (int power = (int) Math.log10(lowest) - 2; power <= Math.log10(highest) + 1; power++) {
      for (int factor : factors) {
        round.add(factor * Math.pow(10, power));
      }
    }
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (double value :
        round.subSet(
            requireNonNull(round.lower(lowest)),
            true,
            requireNonNull(round.higher(highest)),
            true)) {
      ticks.put(Math.log10(value), Formats.withoutTrailingZeros(value, unit));
    }
    return new Scale(title + " (log scale)", true, ticks.firstKey(), ticks.lastKey(), ticks);
  }

  /** Returns an axis with a tick at each value that was swept. */
  static Scale swept(String title, NavigableMap<Double, String> values) {
    boolean logarithmic =
        values.firstKey() > 0
            && values.size() > 2
            && values.lastKey() / values.firstKey() > values.size();
    NavigableMap<Double, String> ticks = new TreeMap<>();
    values.forEach((value, label) -> ticks.put(logarithmic ? Math.log10(value) : value, label));
    double margin = 0.08 * (ticks.lastKey() - ticks.firstKey());
    return new Scale(
        title, logarithmic, ticks.firstKey() - margin, ticks.lastKey() + margin, ticks);
  }

  /** Returns an axis on which each further nine (90%, 99%, 99.9%) takes the same room. */
  static Scale percentiles(double nines) {
    NavigableMap<Double, String> ticks = new TreeMap<>(Map.of(0.0, "0%"));
    if (nines < 3.5) {
      ticks.put(Math.log10(2), "50%");
    }
    for (int n = 1; n <= nines; n++) {
      BigDecimal share = BigDecimal.ONE.subtract(BigDecimal.ONE.movePointLeft(n));
      ticks.put((double) n, share.movePointRight(2).toPlainString() + "%");
    }
    return new Scale("percentile", false, 0, 1.02 * nines, ticks);
  }

  /** Returns an axis with a row for each label, from the top down. Row n is at -n. */
  static Scale rows(List<String> labels) {
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (int row = 0; row < labels.size(); row++) {
      ticks.put((double) -row, labels.get(row));
    }
    return new Scale("", false, 0.4 - labels.size(), 0.6, ticks);
  }

  /** Returns an axis with a column for each label, from the left. Column n is at n. */
  static Scale columns(List<String> labels) {
    NavigableMap<Double, String> ticks = new TreeMap<>();
    IntStream.range(0, labels.size())
        .forEach(column -> ticks.put((double) column, labels.get(column)));
    return new Scale("", false, -0.5, labels.size() - 0.5, ticks);
  }

  /**
   * Returns the position of a value. One that is off the axis is placed just outside it, so that
   * its bar has no cap.
   */
  double place(double value) {
    double place = logarithmic ? Math.log10(value) : value;
    double outside = 0.05 * (to - from);
    return Math.max(from - outside, Math.min(to + outside, place));
  }

  /** Returns the smallest round step that divides the range into at most six parts. */
  private static double tickStep(double range) {
    double decade = Math.pow(10, Math.floor(Math.log10(range / 5)));
    return DoubleStream.of(1, 2, 5, 10)
        .map(factor -> factor * decade)
        .filter(step -> range / step <= 6)
        .findFirst()
        .orElseThrow();
  }
}
