package dev.shakedown.results.stats;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds where a series steps to another level and stays there. Odd values are set aside, neighbours
 * are merged for as long as noise explains their difference, and then steps that are too small or
 * too brief are dropped.
 */
public final class ChangePoints {
  /** So many values in a row make a level. Fewer are odd ones. */
  public static final int MIN_LEVEL_LENGTH = 4;

  /** Of the smallest size, what a step must show among the values next to it. */
  private static final double ABRUPT = 0.75;

  /**
   * Any other is a slide, and must be so many times that size: a healthy host wanders over the
   * months.
   */
  private static final double SLIDE = 1.5;

  private static final int WINDOW = 2 * MIN_LEVEL_LENGTH - 1;

  private final double[] values;
  private final double[] sums;
  private final double noise;

  private record Boundary(double cost, int from, int at, int to) {}

  private ChangePoints(double[] values) {
    this.values = values;
    this.noise = noise(values);
    this.sums = new double[values.length + 1];
    for (int i = 0; i < values.length; i++) {
      int from = Math.max(0, Math.min(i - WINDOW / 2, values.length - WINDOW));
      double usual = MedianAndMad.median(values, from, from + WINDOW);
      sums[i + 1] = sums[i] + (Math.abs(values[i] - usual) > 3 * noise ? usual : values[i]);
    }
  }

  /**
   * The index at which each level begins, and then the length.
   *
   * @param size of the step between two medians; one below 1 is too small
   */
  public static List<Integer> find(double[] values, DoubleBinaryOperator size) {
    if (values.length < 2 * MIN_LEVEL_LENGTH) {
      return List.of(0, values.length);
    }
    ChangePoints steps = new ChangePoints(values);
    List<Integer> starts = steps.merge();
    for (int weakest; (weakest = steps.weakest(starts, size)) > 0; ) {
      starts.remove(weakest);
    }
    return starts;
  }

  /**
   * The standard deviation of one value, from the differences between neighbours, which steps
   * hardly touch.
   */
  public static double noise(double[] values) {
    double[] moves =
        IntStream.range(1, values.length)
            .mapToDouble(i -> Math.abs(values[i] - values[i - 1]))
            .toArray();
    return moves.length == 0
        ? 0
        : 1.4826 / Math.sqrt(2) * MedianAndMad.median(moves, 0, moves.length);
  }

  /**
   * From the bottom up, the cheapest first, so that a short level in a long series is not averaged
   * away.
   */
  private List<Integer> merge() {
    int length = values.length;
    int[] previous = IntStream.rangeClosed(0, length).map(i -> i - 1).toArray();
    int[] next = IntStream.rangeClosed(0, length).map(i -> i + 1).toArray();
    PriorityQueue<Boundary> queue = new PriorityQueue<>(Comparator.comparingDouble(Boundary::cost));
    IntStream.range(1, length).forEach(at -> queue.add(boundary(at - 1, at, at + 1)));
    double penalty = (16 + 2 * Math.log(length)) * noise * noise + 1e-12;
    for (Boundary least; (least = queue.poll()) != null && least.cost <= penalty; ) {
      if (next[least.from] == least.at && next[least.at] == least.to) { // or it is out of date
        next[least.from] = least.to;
        next[least.at] = -1;
        previous[least.to] = least.from;
        if (least.from > 0) {
          queue.add(boundary(previous[least.from], least.from, least.to));
        }
        if (least.to < length) {
          queue.add(boundary(least.from, least.to, next[least.to]));
        }
      }
    }
    List<Integer> starts =
        IntStream.iterate(0, at -> at <= length, at -> next[at])
            .boxed()
            .collect(Collectors.toCollection(ArrayList::new));
    for (int i = 1; i < starts.size() - 1; i++) {
      int from = starts.get(i - 1);
      int to = starts.get(i + 1);
      starts.set(
          i,
          IntStream.range(from + 1, to)
              .mapToObj(at -> boundary(from, at, to))
              .max(Comparator.comparingDouble(Boundary::cost))
              .orElseThrow()
              .at);
    }
    return starts;
  }

  /** Its cost is what the sum of squares would gain without it. */
  private Boundary boundary(int from, int at, int to) {
    double step = (sums[to] - sums[at]) / (to - at) - (sums[at] - sums[from]) / (at - from);
    return new Boundary(step * step * (at - from) * (to - at) / (to - from), from, at, to);
  }

  /** The place in the list of the smallest step that is too small or too brief; 0 if none is. */
  private int weakest(List<Integer> starts, DoubleBinaryOperator size) {
    double[] levels =
        IntStream.range(1, starts.size())
            .mapToDouble(i -> MedianAndMad.median(values, starts.get(i - 1), starts.get(i)))
            .toArray();
    IntToDoubleFunction sizeAt =
        i ->
            size.applyAsDouble(levels[i - 1], levels[i])
                / (isAbrupt(starts.get(i - 1), starts.get(i), starts.get(i + 1), size) ? 1 : SLIDE);
    return IntStream.range(1, levels.length)
        .filter(
            i ->
                sizeAt.applyAsDouble(i) < 1
                    || !holds(starts.get(i - 1), starts.get(i), levels[i - 1], levels[i])
                    || !holds(starts.get(i), starts.get(i + 1), levels[i], levels[i - 1]))
        .boxed()
        .min(Comparator.comparingDouble(sizeAt::applyAsDouble))
        .orElse(0);
  }

  private boolean isAbrupt(int from, int at, int to, DoubleBinaryOperator size) {
    return size.applyAsDouble(
            MedianAndMad.median(values, Math.max(from, at - WINDOW), at),
            MedianAndMad.median(values, at, Math.min(to, at + WINDOW)))
        >= ABRUPT;
  }

  private boolean holds(int from, int to, double level, double other) {
    int row = 0;
    for (int i = from; i < to && row < MIN_LEVEL_LENGTH; i++) {
      row = Math.abs(values[i] - level) < Math.abs(values[i] - other) ? row + 1 : 0;
    }
    return row == MIN_LEVEL_LENGTH;
  }
}
