package dev.shakedown.results.stats;

import org.apache.commons.statistics.distribution.TDistribution;

/**
 * How far one mean lies above another, with Student's t distribution about that.
 *
 * @param standardError NaN if either side is too small to give one
 * @param testDegreesOfFreedom with sides of one size, Student's own, since his test then holds for
 *     unequal spreads nearly as well as Welch's, and has more power
 */
public record Difference(
    double value, double standardError, double degreesOfFreedom, double testDegreesOfFreedom) {
  /** Standard errors between a true value and a bound that four comparisons in five then clear. */
  private static final double TO_DECIDE = 2.8;

  private Difference(double value, double standardError, double degreesOfFreedom) {
    this(value, standardError, degreesOfFreedom, degreesOfFreedom);
  }

  /** Welch's, of independent values. */
  public static Difference ofIndependent(RunningMean base, RunningMean other) {
    double first = base.variance() / (double) base.count();
    double second = other.variance() / (double) other.count();
    double degrees =
        (first + second)
            * (first + second)
            / (first * first / (double) (base.count() - 1)
                + second * second / (double) (other.count() - 1));
    return new Difference(
        other.mean() - base.mean(),
        Math.sqrt(first + second),
        first + second == 0 ? 1 : degrees,
        base.count() == other.count() ? (double) (2 * base.count() - 2) : degrees);
  }

  /** Where one side has a single value, which is taken to vary as the other side's do. */
  public static Difference withSingleValue(RunningMean base, RunningMean other) {
    RunningMean several = base.count() > 1 ? base : other;
    return new Difference(
        other.mean() - base.mean(),
        Math.sqrt(several.variance() * (1 + 1.0 / (double) several.count())),
        (double) (several.count() - 1));
  }

  public static Difference ofPairs(RunningMean differences) {
    return new Difference(
        differences.mean(),
        Math.sqrt(differences.variance() / (double) differences.count()),
        (double) (differences.count() - 1));
  }

  public boolean hasInterval() {
    return !Double.isNaN(standardError);
  }

  /** Of the 95% interval. */
  public double halfWidth() {
    return standardError * TDistribution.of(degreesOfFreedom).inverseCumulativeProbability(0.975);
  }

  /**
   * The one-sided p that the true difference lies further from 0 than the bound does, on its side.
   */
  public double pValueBeyond(double bound) {
    double past = Math.signum(bound) * (value - bound);
    return !hasInterval()
        ? 1
        : standardError == 0
            ? (past > 0 ? 0 : 1)
            : TDistribution.of(testDegreesOfFreedom).survivalProbability(past / standardError);
  }

  /** About how many times as many values would put the interval on one side of the bound. */
  public double sampleGrowthToDecide(double bound) {
    return Math.pow(TO_DECIDE * standardError / (value - bound), 2);
  }
}
