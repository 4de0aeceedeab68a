package dev.shakedown.results.stats;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Holm's correction for multiple tests. It keeps the chance of any false alarm among several tests
 * as low as that of a single test.
 */
public final class Holm {
  private Holm() {}

  /** Returns the adjusted p-values, in the order in which they were given. */
  public static double[] adjust(double[] pValues) {
    List<Integer> smallestFirst =
        IntStream.range(0, pValues.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> pValues[i]))
            .toList();
    double[] adjusted = new double[pValues.length];
    double highest = 0;
    for (int rank = 0; rank < pValues.length; rank++) {
      int index = smallestFirst.get(rank);
      int remainingTests = pValues.length - rank;
      highest = Math.max(highest, Math.min(1, pValues[index] * remainingTests));
      adjusted[index] = highest;
    }
    return adjusted;
  }
}
