package dev.shakedown.results.stats;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/**
 * Splits a noisy series into levels, which are stretches with a steady value.
 *
 * <ol>
 *   <li>Isolated spikes are replaced by the median of their neighbours.
 *   <li>Each value starts as a level, and neighbouring levels are merged while noise explains their
 *       difference.
 *   <li>Each remaining boundary is moved to where it fits best.
 *   <li>Steps that are too small or too brief to matter are dropped.
 * </ol>
 */
public final class ChangePoints {
  /** A level needs this many values in a row, so that a few bad nights do not raise an alarm. */
  public static final int MIN_LEVEL_LENGTH = 4;

  /** The median of this many values ignores any group that is too short to be a level. */
  private static final int WINDOW = 2 * MIN_LEVEL_LENGTH - 1;

  /** A value is a spike if it is this many standard deviations from its neighbours' median. */
  private static final double SPIKE_DEVIATIONS = 3;

  /** A step is abrupt if the values right beside it differ by this share of the minimum step. */
  private static final double ABRUPT_SHARE = 0.75;

  /**
   * Gradual drift must reach this many minimum steps, because a healthy host drifts a little over
   * the months.
   */
  private static final double MIN_DRIFT_STEPS = 1.5;

  private final double[] values;
  private final DoubleBinaryOperator stepSize;
  private final double noise;

  /** Element {@code i} is the sum of the first {@code i} values, with the spikes replaced. */
  private final double[] prefixSums;

  /**
   * The boundary between the levels {@code [from, at)} and {@code [at, to)}.
   *
   * @param mergeCost how much the sum of squared errors would grow if the two levels were merged
   */
  private record Boundary(double mergeCost, int from, int at, int to) {}

  private ChangePoints(double[] values, DoubleBinaryOperator stepSize) {
    this.values = values;
    this.stepSize = stepSize;
    this.noise = noise(values);
    this.prefixSums = new double[values.length + 1];
    for (int i = 0; i < values.length; i++) {
      prefixSums[i + 1] = prefixSums[i] + valueWithoutSpike(i);
    }
  }

  /**
   * Returns the index at which each level starts, followed by the length of the series.
   *
   * @param stepSize gives the size of a step between two values, where 1 is the minimum step that
   *     matters
   */
  public static List<Integer> find(double[] values, DoubleBinaryOperator stepSize) {
    if (values.length < 2 * MIN_LEVEL_LENGTH) {
      return List.of(0, values.length);
    }
    ChangePoints series = new ChangePoints(values, stepSize);
    List<Integer> starts = series.mergeSimilarLevels();
    series.moveToBestFit(starts);
    series.dropWeakSteps(starts);
    return starts;
  }

  /**
   * Estimates the standard deviation of one value. It uses the median difference between
   * neighbours, which a few steps in the series hardly change.
   */
  public static double noise(double[] values) {
    if (values.length < 2) {
      return 0;
    }
    double[] differences = new double[values.length - 1];
    Arrays.setAll(differences, i -> Math.abs(values[i + 1] - values[i]));
    // The difference of two values has twice the variance of one.
    return MedianAndMad.MAD_TO_DEVIATION
        / Math.sqrt(2)
        * MedianAndMad.median(differences, 0, differences.length);
  }

  private double valueWithoutSpike(int index) {
    int from = Math.max(0, Math.min(index - WINDOW / 2, values.length - WINDOW));
    double usual = median(from, from + WINDOW);
    return Math.abs(values[index] - usual) > SPIKE_DEVIATIONS * noise ? usual : values[index];
  }

  /**
   * Merges the most similar neighbours first, so that a short level in a long series is not
   * averaged away.
   */
  private List<Integer> mergeSimilarLevels() {
    int length = values.length;
    // These two arrays link the starts of the levels, forwards and backwards.
    int[] next = IntStream.rangeClosed(0, length).map(i -> i + 1).toArray();
    int[] previous = IntStream.rangeClosed(0, length).map(i -> i - 1).toArray();
    PriorityQueue<Boundary> queue =
        new PriorityQueue<>(Comparator.comparingDouble(Boundary::mergeCost));
    for (int at = 1; at < length; at++) {
      queue.add(boundary(at - 1, at, at + 1));
    }
    double maxMergeCost = maxMergeCost();
    while (!queue.isEmpty() && queue.element().mergeCost <= maxMergeCost) {
      Boundary cheapest = queue.remove();
      boolean outdated = next[cheapest.from] != cheapest.at || next[cheapest.at] != cheapest.to;
      if (outdated) {
        continue;
      }
      next[cheapest.from] = cheapest.to;
      next[cheapest.at] = -1;
      previous[cheapest.to] = cheapest.from;
      if (cheapest.from > 0) {
        queue.add(boundary(previous[cheapest.from], cheapest.from, cheapest.to));
      }
      if (cheapest.to < length) {
        queue.add(boundary(cheapest.from, cheapest.to, next[cheapest.to]));
      }
    }
    List<Integer> starts = new ArrayList<>();
    for (int at = 0; at <= length; at = next[at]) {
      starts.add(at);
    }
    return starts;
  }

  /**
   * A boundary survives only if its step exceeds 4 standard errors. The bar rises with the length,
   * because a longer series has more places where chance can produce a step. The last term absorbs
   * rounding errors in a series with no noise.
   */
  private double maxMergeCost() {
    return (16 + 2 * Math.log(values.length)) * noise * noise + 1e-12;
  }

  /** Greedy merging can leave a boundary a few values away from its step. */
  private void moveToBestFit(List<Integer> starts) {
    for (int i = 1; i < starts.size() - 1; i++) {
      int from = starts.get(i - 1);
      int to = starts.get(i + 1);
      List<Boundary> candidates =
          IntStream.range(from + 1, to).mapToObj(at -> boundary(from, at, to)).toList();
      starts.set(
          i, Collections.max(candidates, Comparator.comparingDouble(Boundary::mergeCost)).at);
    }
  }

  private Boundary boundary(int from, int at, int to) {
    double step = mean(at, to) - mean(from, at);
    return new Boundary(step * step * (at - from) * (to - at) / (to - from), from, at, to);
  }

  /** Drops one step at a time, since each merge changes the steps on either side of it. */
  private void dropWeakSteps(List<Integer> starts) {
    OptionalInt weakest = weakestStep(starts);
    while (weakest.isPresent()) {
      starts.remove(weakest.getAsInt());
      weakest = weakestStep(starts);
    }
  }

  /** Returns the position in {@code starts} of the smallest step that is too small or too brief. */
  private OptionalInt weakestStep(List<Integer> starts) {
    double[] levels = new double[starts.size() - 1];
    Arrays.setAll(levels, i -> median(starts.get(i), starts.get(i + 1)));
    OptionalInt weakest = OptionalInt.empty();
    double weakestSize = 0;
    for (int i = 1; i < levels.length; i++) {
      int from = starts.get(i - 1);
      int at = starts.get(i);
      int to = starts.get(i + 1);
      double size = stepSize.applyAsDouble(levels[i - 1], levels[i]);
      if (!isAbrupt(from, at, to)) {
        size /= MIN_DRIFT_STEPS;
      }
      boolean sustained =
          isSustained(from, at, levels[i - 1], levels[i])
              && isSustained(at, to, levels[i], levels[i - 1]);
      boolean weak = size < 1 || !sustained;
      if (weak && (weakest.isEmpty() || size < weakestSize)) {
        weakest = OptionalInt.of(i);
        weakestSize = size;
      }
    }
    return weakest;
  }

  private boolean isAbrupt(int from, int at, int to) {
    double justBefore = median(Math.max(from, at - WINDOW), at);
    double justAfter = median(at, Math.min(to, at + WINDOW));
    return stepSize.applyAsDouble(justBefore, justAfter) >= ABRUPT_SHARE;
  }

  /** Returns whether enough values in a row are nearer to their own level than to the other one. */
  private boolean isSustained(int from, int to, double ownLevel, double otherLevel) {
    int inARow = 0;
    for (int i = from; i < to && inARow < MIN_LEVEL_LENGTH; i++) {
      boolean nearer = Math.abs(values[i] - ownLevel) < Math.abs(values[i] - otherLevel);
      inARow = nearer ? inARow + 1 : 0;
    }
    return inARow == MIN_LEVEL_LENGTH;
  }

  private double mean(int from, int to) {
    return (prefixSums[to] - prefixSums[from]) / (to - from);
  }

  private double median(int from, int to) {
    return MedianAndMad.median(values, from, to);
  }
}
