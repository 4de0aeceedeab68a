package dev.shakedown.results.chart;

import static java.util.Objects.requireNonNull;

import dev.shakedown.results.model.Metric;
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
 * @param from where the axis begins, after {@link #place}; so are {@code to} and the ticks' keys
 */
record Scale(
    String title, boolean logarithmic, double from, double to, NavigableMap<Double, String> ticks) {
  /** Values further apart than this would crowd the foot of a linear axis. */
  private static final double WIDEST_LINEAR = 25;

  /** From zero; or logarithmic if the values are far apart. An interval's end may be cut off. */
  static Scale fitting(
      String title, String unit, DoubleSummaryStatistics values, double highestEnd) {
    if (values.getMin() > 0 && values.getMax() / values.getMin() > WIDEST_LINEAR) {
      return logarithmic(title, unit, values.getMin(), Math.min(highestEnd, 4 * values.getMax()));
    }
    return linear(title, unit, highestEnd);
  }

  static Scale linear(String title, String unit, double highest) {
    double top = highest > 0 ? highest : 1;
    double decade = Math.pow(10, Math.floor(Math.log10(top / 5)));
    double step =
        DoubleStream.of(1, 2, 5, 10)
            .map(factor -> factor * decade)
            .filter(size -> top / size <= 6)
            .findFirst()
            .orElseThrow();
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (int i = 0; i <= Math.ceil(top / step - 1e-9); i++) {
      ticks.put(i * step, Formats.round(i * step, unit));
    }
    return new Scale(title, false, -0.025 * ticks.lastKey(), 1.025 * ticks.lastKey(), ticks);
  }

  /** From below the lowest to above the highest, which may lie on either side of zero. */
  static Scale spanning(String title, double lowest, double highest, DoubleFunction<String> label) {
    double step =
        requireNonNull(
            linear(title, Metric.INDEX, highest > lowest ? highest - lowest : Math.abs(highest))
                .ticks
                .higherKey(0.0));
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (double i = Math.ceil(lowest / step) - 1; i <= Math.floor(highest / step) + 1; i++) {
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
      ticks.put(Math.log10(value), Formats.round(value, unit));
    }
    return new Scale(title + " (log scale)", true, ticks.firstKey(), ticks.lastKey(), ticks);
  }

  /** With a tick at each value that was swept. */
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

  /** Percentiles, where n is 1 - 10^-n, so that each further nine gets the same room. */
  static Scale percentiles(double nines) {
    NavigableMap<Double, String> ticks = new TreeMap<>(Map.of(0.0, "0%"));
    if (nines < 3.5) {
      ticks.put(Math.log10(2), "50%");
    }
    for (int n = 1; n <= nines; n++) {
      ticks.put(
          (double) n,
          BigDecimal.ONE.subtract(BigDecimal.ONE.movePointLeft(n)).movePointRight(2).toPlainString()
              + "%");
    }
    return new Scale("percentile", false, 0, 1.02 * nines, ticks);
  }

  /** One row for each label, the first at the top: row n is at -n. */
  static Scale rows(List<String> labels) {
    NavigableMap<Double, String> ticks = new TreeMap<>();
    for (int row = 0; row < labels.size(); row++) {
      ticks.put((double) -row, labels.get(row));
    }
    return new Scale("", false, 0.4 - labels.size(), 0.6, ticks);
  }

  /** One column for each label, the first at the left: column n is at n. */
  static Scale columns(List<String> labels) {
    NavigableMap<Double, String> ticks = new TreeMap<>();
    IntStream.range(0, labels.size())
        .forEach(column -> ticks.put((double) column, labels.get(column)));
    return new Scale("", false, -0.5, labels.size() - 0.5, ticks);
  }

  /** Where a value lies. One that is off the axis lands just outside it, so no cap is drawn. */
  double place(double value) {
    double place = logarithmic ? Math.log10(value) : value;
    double outside = 0.05 * (to - from);
    return Math.max(from - outside, Math.min(to + outside, place));
  }
}
