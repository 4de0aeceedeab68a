package dev.shakedown.results.stats;

import java.util.Arrays;
import org.apache.commons.statistics.descriptive.Median;

/**
 * A centre and a spread that a minority of odd values does not move.
 *
 * @param deviation the median absolute deviation, scaled to be the standard deviation of normal
 *     values
 */
public record MedianAndMad(double median, double deviation) {
  public static MedianAndMad of(double... values) {
    double median = median(values, 0, values.length);
    return new MedianAndMad(
        median,
        1.4826
            * median(
                Arrays.stream(values).map(value -> Math.abs(value - median)).toArray(),
                0,
                values.length));
  }

  public static double median(double[] values, int from, int to) {
    return Median.withDefaults().evaluate(Arrays.copyOfRange(values, from, to));
  }

  /** With no spread at all, any other value is infinitely far. */
  public double zScore(double value) {
    return value == median ? 0 : (value - median) / deviation;
  }
}
